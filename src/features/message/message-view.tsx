import { memo, type ReactNode } from "react";
import type { Message } from "@/protocol/conversation";
import { Button } from "@/ui/buttons";
import { MessageFiles } from "../attachments/message-files";
import { useConnection } from "@/client/stores/connection-store";
import { CitationsContext, EMPTY_CITATIONS } from "../markdown/links";
import { Markdown } from "../markdown/markdown";
import { useStreamStates } from "@/client/stores/stream-store";
import type { JumpRequest } from "@/client/stores/jump-store";
import { isMessageRunning } from "@/client/stores/loaded-conversation";
import { ActionRow } from "./action-row";
import { AnswerStatus } from "./answer-status";
import { ContextNotes, CitationList } from "./answer-extras";
import { MessageHeader } from "./message-header";
import styles from "./message.module.css";
import { PromptCard } from "./prompt-card";
import { Reasoning } from "./reasoning";
import { retryGeneration } from "@/client/actions/retry-generation";
import { useMessageGestures } from "./use-message-gestures";
import { useRevealedMessageStore } from "@/client/stores/revealed-message-store";

export interface MessageProps {
  conversationId: string;
  message: Message;
  isLatest: boolean;
  /** True until the server has confirmed the message. */
  isPending: boolean;
  /** The scroll request that targets this message, if any. */
  jump?: JumpRequest;
}

/**
 * Renders the body of the answer `message`. It is a separate component, so that a stream delta re-renders only the
 * body.
 */
function AnswerBody({ message, isPending }: MessageProps) {
  const { generation } = message;
  const isRunning = isMessageRunning(message);
  const liveAnswer = useStreamStates((streamStates) => (isRunning ? streamStates[message.id] : undefined));
  const text = liveAnswer?.text ?? message.text;
  const citations = liveAnswer?.citations ?? generation?.citations ?? EMPTY_CITATIONS;
  return (
    <>
      {generation && (liveAnswer?.reasoning || generation.hasReasoning) && (
        <Reasoning generation={generation} liveAnswer={liveAnswer} />
      )}
      <div data-body>
        {(text || (isRunning && !isPending && !liveAnswer)) && (
          <CitationsContext value={citations}>
            <Markdown text={text} isStreaming={isRunning} />
          </CitationsContext>
        )}
      </div>
      <MessageFiles isLarge files={liveAnswer?.files ?? message.files} />
      <CitationList citations={citations} />
    </>
  );
}

function Answer(props: MessageProps) {
  const { conversationId, message, isLatest, isPending } = props;
  const { generation } = message;
  return (
    <>
      {generation && <MessageHeader message={message} generation={generation} isPending={isPending} />}
      {generation && <ContextNotes notes={generation.notes} />}
      <AnswerBody {...props} />
      {generation && !isMessageRunning(message) && (
        <AnswerStatus {...{ conversationId, message, generation, isLatest }} />
      )}
    </>
  );
}

export const MessageView = memo(function MessageView({
  isCompared = false,
  children,
  ...props
}: MessageProps & { isCompared?: boolean; children?: ReactNode }) {
  const { conversationId, message, isLatest, isPending, jump } = props;
  const isPrompt = message.role === "user";
  const isRunning = isMessageRunning(message);
  const areActionsVisible = useRevealedMessageStore(({ id }) => id === message.id);
  const isStalled = useConnection(({ isOffline }) => isRunning && isOffline);
  const gestureProps = useMessageGestures(conversationId, message);
  return (
    <article
      aria-label={isPrompt ? "Your message" : "Answer"}
      aria-busy={isRunning}
      data-stalled={isStalled || undefined}
      data-actions-visible={areActionsVisible || isLatest || undefined}
      data-slide-direction={jump?.branchSwitch?.messageId === message.id ? jump.branchSwitch.direction : undefined}
      className={`${styles.message} ${isPrompt ? styles.prompt : ""}`}
      {...gestureProps}
    >
      {message.pinned && <div className={`caption ${styles.pinned}`}>Pinned</div>}
      {isPrompt ? (
        <PromptCard
          text={message.text}
          files={message.files}
          isSearchTarget={jump !== undefined && !jump.branchSwitch}
        />
      ) : (
        <Answer {...props} />
      )}
      {children}
      {isPrompt && isPending && <span className={`caption ${styles.pending}`}>Pending</span>}
      {!isRunning && !isPending && <ActionRow {...{ conversationId, message, isCompared }} />}
      {isPrompt && isLatest && <Button onClick={() => retryGeneration(conversationId, message)}>Get an answer</Button>}
    </article>
  );
});
