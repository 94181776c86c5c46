import { Button } from "@/ui/buttons";
import { hasPendingStop, usePendingStops } from "@/client/stores/outbox-store";
import styles from "./running-answers.module.css";
import { stopGeneration } from "@/client/actions/stop-generation";
import type { BackgroundAnswer } from "@/client/actions/use-background-answers";
import { showAnswer } from "@/client/actions/branch-actions";

/** Renders one row for each running, billed answer that is not at the end of the active path. */
export default function RunningAnswers({
  conversationId,
  answers,
}: {
  conversationId: string;
  answers: BackgroundAnswer[];
}) {
  const pendingStops = usePendingStops();
  return (
    <section aria-label="Running answers" className={`scroll-y ${styles.list}`}>
      {answers.map(({ id, modelName, isOnPath }) => (
        <div key={id} className={`row ${styles.answer}`}>
          <span className="indicator active" />
          <p role="status" className="grow">
            <b>{modelName}</b> is answering {isOnPath ? "above" : "on another branch"}
          </p>
          {!isOnPath && <Button onClick={() => void showAnswer(conversationId, id)}>Show</Button>}
          <Button
            aria-label={`Stop ${modelName}`}
            disabled={hasPendingStop(id, pendingStops)}
            onClick={() => stopGeneration(conversationId, id)}
          >
            Stop
          </Button>
        </div>
      ))}
    </section>
  );
}
