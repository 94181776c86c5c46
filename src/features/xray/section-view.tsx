import { useState } from "react";
import { formatBytes, formatTokens } from "@/protocol/format";
import {
  MAX_ROWS,
  INITIAL_MESSAGE_COUNT,
  RAW_PARTS,
  type RawPart,
  type SectionName,
  type Turn,
  type TurnContent,
  type XrayThread,
} from "@/protocol/xray";
import { SegmentedControl } from "@/ui/segmented-control";
import { Button } from "@/ui/buttons";
import { getRawTurnUrl, getTurnContentQuery } from "@/client/api/resources/recordings";
import { useApiQuery } from "@/client/sync/query-hooks";
import { DownloadLink } from "../sharing/download-link";
import { ColumnLoading } from "./column";
import { BlockList, indentIfJson, RecordedMessages } from "./recorded-messages";
import { SystemPromptView } from "./system-prompt-view";
import { estimatePartTokens } from "./turn-metrics";
import styles from "./xray.module.css";

function RawView({ turn: { id, bytes }, raw = {} }: { turn: Turn; raw: TurnContent["raw"] }) {
  const [part, setPart] = useState<RawPart>("request");
  const partLabels = { request: bytes.original ? "As edited" : "Request", original: "Original", response: "Response" };
  const [text = "", sizeBytes = 0] = [raw[part], bytes[part]];
  return (
    <>
      <SegmentedControl
        label="Part"
        options={RAW_PARTS.filter((rawPart) => raw[rawPart]).map((rawPart) => [rawPart, partLabels[rawPart]] as const)}
        value={part}
        onChange={setPart}
      />
      <DownloadLink href={getRawTurnUrl(id, part)} className="raised button">
        Download <span className="mono">{formatBytes(sizeBytes)}</span>
      </DownloadLink>
      <div className={`inset ${styles.text}`}>
        <pre>
          {indentIfJson(text)}
          {new Blob([text]).size < sizeBytes && "\n… The download has the rest."}
        </pre>
      </div>
    </>
  );
}

export function SectionView({
  turn,
  thread,
  section,
}: {
  turn: Turn;
  thread: XrayThread;
  section: Exclude<SectionName, "timing">;
}) {
  const [limit, setLimit] = useState(INITIAL_MESSAGE_COUNT);
  const { data: content, errorMessage } = useApiQuery(getTurnContentQuery(turn, section, limit));
  if (!content) return <ColumnLoading errorMessage={errorMessage} />;
  const { tools = [], messages = [], skipped = 0, reply = [] } = content;
  switch (section) {
    case "system":
      return <SystemPromptView {...{ turn, thread, content }} />;
    case "tools": {
      // Scale the per-tool estimates, so that they sum to the token count shown in the section column.
      const tokensPerCharacter =
        estimatePartTokens(turn, "tools") / tools.reduce((sum, { definition }) => sum + definition.length, 0);
      return (
        <div className={`inset ${styles.text}`}>
          {tools.length === 0 && <pre>No tools were offered.</pre>}
          {tools.map(({ name, definition }, index) => (
            <details key={index}>
              <summary className="row mono">
                <b className="grow truncate">{name}</b>
                <span className="muted">~{formatTokens(Math.round(definition.length * tokensPerCharacter))}</span>
              </summary>
              <pre>{indentIfJson(definition)}</pre>
            </details>
          ))}
        </div>
      );
    }
    case "messages":
      return (
        <>
          {skipped > 0 && (
            <Button onClick={() => setLimit(Math.min(MAX_ROWS, limit * 5))}>Show earlier ({skipped})</Button>
          )}
          <RecordedMessages messages={messages} skippedCount={skipped} />
        </>
      );
    case "response":
      return (
        <div className={`inset ${styles.text}`}>
          {reply.length > 0 ? (
            <BlockList blocks={reply} />
          ) : (
            <pre>{turn.durationMs === null ? "It shows here once the turn ends." : "The model said nothing."}</pre>
          )}
        </div>
      );
    case "raw":
      return <RawView turn={turn} raw={content.raw} />;
  }
}
