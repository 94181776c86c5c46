import { getReasoningQuery } from "@/client/api/resources/conversations";
import { useApiQuery } from "@/client/sync/query-hooks";
import { Loading } from "../layout/loading";
import { Markdown } from "../markdown/markdown";
import styles from "./message.module.css";
import { separateReasoningHeadings } from "./reasoning-headings";

interface ReasoningTextProps {
  generationId: string;
  /** If false, the component renders nothing but stays mounted, so that it retains the fetched reasoning text. */
  isExpanded: boolean;
  /** True while the answer streams, when the stored reasoning is incomplete. */
  isAnswerLive: boolean;
  isStreaming: boolean;
  /** Reasoning text received from the stream, displayed until the stored reasoning has loaded. */
  streamedText: string | undefined;
}

export default function ReasoningText({
  generationId,
  isExpanded,
  isAnswerLive,
  isStreaming,
  streamedText,
}: ReasoningTextProps) {
  const { data, errorMessage } = useApiQuery(isExpanded && !isAnswerLive ? getReasoningQuery(generationId) : null);
  const text = data?.reasoning ?? streamedText;
  if (!isExpanded) return null;
  return (
    <div className={styles.reasoning}>
      {text === undefined ? (
        <Loading error={errorMessage} />
      ) : (
        <Markdown text={separateReasoningHeadings(text)} isStreaming={isStreaming} />
      )}
    </div>
  );
}
