import type { Message } from "@/protocol/conversation";
import type { Generation } from "@/protocol/generation";
import { findNearlyExhaustedCap } from "@/protocol/usage";
import { ROUTES } from "@/protocol/routes";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { getLinkProps } from "@/client/routing/navigation";
import { useIsBusy } from "@/client/stores/conversation-selectors";
import { useWorkspace } from "@/client/stores/workspace-store";
import { updateModelPreferences } from "@/client/actions/workspace-actions";
import styles from "./message.module.css";
import { retryGeneration, retryWithAnotherModel, requestContinuation } from "@/client/actions/retry-generation";

function getStatusNotice({ text, files }: Message, { status, finishReason, error }: Generation): string | undefined {
  if (error) return error.message;
  if (finishReason === "length") {
    return text.trim()
      ? "Cut off: the answer reached its length limit."
      : "Cut off: the length limit was reached before the answer began.";
  }
  return status === "completed" && !text.trim() && !files ? "The model returned an empty answer." : undefined;
}

interface AnswerStatusProps {
  conversationId: string;
  message: Message;
  generation: Generation;
}

function RecoveryActions({ conversationId, message, generation: { error, modelId } }: AnswerStatusProps) {
  const isDisabled = useIsBusy(conversationId);
  const canContinue = message.text.trim() !== "" && error?.code !== "CONTENT_REJECTED";
  const retryAnswer = () => retryGeneration(conversationId, message);
  const allowDataCollectionAndRetry = async () =>
    (await updateModelPreferences(modelId, { allowDataCollection: true })) && retryAnswer();
  return (
    <span className="row">
      {error?.remedy === "change-budget" && (
        <a {...getLinkProps(ROUTES.settings.build())} className="raised button">
          Budget
        </a>
      )}
      {!canContinue && error?.remedy !== "change-budget" && error?.code !== "AUTHENTICATION_ERROR" && (
        <Button disabled={isDisabled} onClick={() => retryWithAnotherModel(conversationId, message)}>
          Other model
        </Button>
      )}
      {(error || !canContinue) && (
        <Button
          disabled={isDisabled}
          onClick={error?.remedy === "allow-data-collection" ? () => void allowDataCollectionAndRetry() : retryAnswer}
        >
          {error?.remedy === "allow-data-collection" ? "Allow and retry" : "Retry"}
        </Button>
      )}
      {canContinue && (
        <Button disabled={isDisabled} onClick={() => requestContinuation(conversationId, message)}>
          Continue
        </Button>
      )}
    </span>
  );
}

const BudgetHint = () =>
  findNearlyExhaustedCap(useWorkspace().budget) && " Answers are kept short while a budget is nearly spent.";

/** Shows why an answer is incomplete (cancelled, failed, truncated or empty), with its recovery actions. */
export function AnswerStatus({ isLatest, ...props }: AnswerStatusProps & { isLatest: boolean }) {
  if (props.generation.status === "cancelled") {
    return (
      <div className={`row ${styles.status}`}>
        <span className="caption grow">Stopped</span>
        {isLatest && <RecoveryActions {...props} />}
      </div>
    );
  }
  const notice = getStatusNotice(props.message, props.generation);
  return (
    notice && (
      <div className={styles.status}>
        <Alert actions={<RecoveryActions {...props} />}>
          {notice}
          {isLatest && props.generation.finishReason === "length" && <BudgetHint />}
        </Alert>
      </div>
    )
  );
}
