import { useEffect, useState } from "react";
import type { Message } from "@/protocol/conversation";
import { CONFIDENCE_LABELS, formatCost } from "@/protocol/format";
import { isRunning, type Generation } from "@/protocol/generation";
import { parseProviderName, getShortModelName } from "@/protocol/models";
import { ProviderMonogram } from "@/ui/indicators";
import { formatDateTime, formatCompactTimestamp } from "@/ui/date-format";
import { useDelayedFlag } from "@/ui/use-delayed-flag";
import { isModelAvailable, useModels } from "@/client/stores/model-store";
import { useStreamStates } from "@/client/stores/stream-store";
import { useConnection } from "@/client/stores/connection-store";
import { hasPendingStop, usePendingStops } from "@/client/stores/outbox-store";
import { isMessageRunning } from "@/client/stores/loaded-conversation";
import { useLoadedConversations } from "@/client/stores/conversation-store";
import styles from "./message.module.css";

const CHARACTERS_PER_TOKEN = 4;
/**
 * Shows the estimated tokens per second since the first sample. Earlier text is excluded, because a client that
 * subscribes late receives it all at once.
 */
function LiveTokenRate({ answerId }: { answerId: string }) {
  const [tokensPerSecond, setTokensPerSecond] = useState<number>();
  useEffect(() => {
    let firstSample: { timestampMs: number; length: number } | undefined;
    const timer = setInterval(() => {
      const answer = useStreamStates.getState()[answerId];
      if (!answer) return;
      const currentSample = { timestampMs: performance.now(), length: answer.text.length + answer.reasoning.length };
      firstSample ??= currentSample;
      if (currentSample.length > firstSample.length)
        setTokensPerSecond(
          Math.round(
            (((currentSample.length - firstSample.length) / CHARACTERS_PER_TOKEN) * 1000) /
              (currentSample.timestampMs - firstSample.timestampMs),
          ),
        );
    }, 500);
    return () => clearInterval(timer);
  }, [answerId]);
  return <span className="accent">{tokensPerSecond === undefined ? "live" : `${tokensPerSecond} tok/s`}</span>;
}

/** Shows an answer's model, creation time and cost. */
export function MessageHeader({
  message,
  generation,
  isPending,
}: {
  message: Message;
  generation: Generation;
  isPending: boolean;
}) {
  const { modelName, servedModelName, provider, status, cost, importedFrom } = generation;
  const isAvailable = useModels((modelState) => isModelAvailable(generation, modelState));
  const { isOffline } = useConnection();
  const isStopping = usePendingStops((pendingStops) => hasPendingStop(message.id, pendingStops));
  const isDelayed = useDelayedFlag(isPending || isStopping) || isOffline;
  const isQueued = useLoadedConversations(({ loadedById }) =>
    Object.values(loadedById).some(
      ({ path }) => path[message.depth - 1]?.id === message.parentId && isMessageRunning(path[message.depth - 2]),
    ),
  );
  const servedProvider = parseProviderName(servedModelName ?? "");
  const requestedModelName = getShortModelName({ name: modelName, provider });
  return (
    <header className={`row mono ${styles.header}`}>
      <ProviderMonogram name={servedProvider ?? servedModelName ?? provider ?? modelName} />
      <b className="truncate" title={generation.modelId}>
        {servedModelName
          ? `${getShortModelName({ name: servedModelName, provider: servedProvider })} via ${requestedModelName}`
          : requestedModelName}
      </b>
      {!isAvailable && !importedFrom && <span className={`small ${styles.statusBadge}`}>Unavailable</span>}
      <time
        className="muted"
        dateTime={new Date(message.createdAt).toISOString()}
        onPointerEnter={(event) => (event.currentTarget.title = formatDateTime(message.createdAt))}
      >
        {formatCompactTimestamp(message.createdAt)}
      </time>
      <span className={styles.divider} />
      {isRunning(status) ? (
        isDelayed || isQueued ? (
          <span className="muted">{isStopping ? "stop pending" : "waiting"}</span>
        ) : (
          !isPending && <LiveTokenRate answerId={message.id} />
        )
      ) : importedFrom ? (
        <span className={`small ${styles.statusBadge}`}>Imported</span>
      ) : (
        <span className={styles.costBadge} title={`Cost: ${CONFIDENCE_LABELS[cost.confidence]}`}>
          {formatCost(cost)}
        </span>
      )}
    </header>
  );
}
