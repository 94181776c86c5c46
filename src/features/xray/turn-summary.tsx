import { CONFIDENCE_LABELS, formatCost, formatDuration, formatTokens, formatUsd } from "@/protocol/format";
import { PROMPT_PARTS, RAW_PARTS, type SectionName, type Turn, type XrayThread } from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { getLinkProps, navigate } from "@/client/routing/navigation";
import { DescriptionList } from "@/ui/description-list";
import { formatDateTime } from "@/ui/date-format";
import { showToast } from "@/client/core/toast-store";
import { openPicker } from "@/client/stores/model-picker-store";
import { showErrorToast } from "@/client/api/error-reporting";
import { cancelTurn, replayTurn } from "@/client/api/resources/recordings";
import {
  CACHE_MISS_MESSAGES,
  formatCacheHitRate,
  getContextTokenCount,
  estimatePartTokens,
  STATUS_LABELS,
} from "./turn-metrics";
import styles from "./xray.module.css";

// Delay (600 ms) before navigating to a replay, by which time the new turn has been recorded as running.
const REPLAY_NAVIGATION_DELAY_MS = 600;

const PART_NAMES = { request: "request", original: "request as it came", response: "response" };

export function TurnAlerts({
  turn: { error, cacheMiss, change, number, maskedCredentials, canReplay, status },
  section,
}: {
  turn: Turn;
  section: SectionName;
}) {
  const wasSent = canReplay && status !== "refused";
  return (
    <>
      {error && <Alert>{error}</Alert>}
      {RAW_PARTS.map((part) => {
        const credentialKinds = maskedCredentials?.[part] ?? [];
        const isSent = part === "request" && wasSent;
        return (
          credentialKinds.length > 0 && (
            <Alert key={part}>
              {isSent ? "This turn sent a credential to the model" : `The ${PART_NAMES[part]} held a credential`} (
              {credentialKinds.join(", ")}). The recording{isSent && section === "timing" && ", and so a replay,"} has
              [redacted] instead.
            </Alert>
          )
        );
      })}
      {cacheMiss && (section === "timing" || section === change) && (
        <Alert>
          {change
            ? CACHE_MISS_MESSAGES[change]
            : "The prompt cache was missed though nothing had changed; another host may have answered."}{" "}
          Turn {number} cost about <span className="mono cost">{formatUsd(cacheMiss.extraUsd)}</span> more than a cached
          turn.
        </Alert>
      )}
    </>
  );
}

/** Renders a link from a replayed turn to the same `section` of the original turn, for comparison. */
export function ReplayLink({ turn, thread, section }: { turn: Turn; thread: XrayThread; section: SectionName }) {
  if (!turn.replayedId) return null;
  return (
    <div className="row">
      <span className="note grow">
        A replay
        {turn.cost && (
          <>
            , for <span className="mono cost">{formatCost(turn.cost)}</span>
          </>
        )}
      </span>
      <a
        {...getLinkProps(ROUTES.xray.build(thread.sourceId, thread.id, turn.replayedId, section))}
        className="raised button"
      >
        See the original
      </a>
    </div>
  );
}

function pickReplayModel(turn: Turn, thread: XrayThread): void {
  openPicker({
    title: "Replay on another model",
    onPick(model) {
      showToast(model.free ? "Replaying." : "Replaying, from the chat's budget.");
      replayTurn(turn.id, model.id).then(
        (replayId) =>
          setTimeout(
            navigate,
            REPLAY_NAVIGATION_DELAY_MS,
            ROUTES.xray.build(thread.sourceId, thread.id, replayId, "response"),
          ),
        showErrorToast,
      );
    },
  });
}

export function TurnSummary({ turn, thread, canStop }: { turn: Turn; thread: XrayThread; canStop: boolean }) {
  const { tokens, cost, windowTokens } = turn;
  const formatCount = (value: number | undefined) => value !== undefined && value.toLocaleString("en");
  const formatOptionalDuration = (durationMs: number | null) => durationMs !== null && formatDuration(durationMs);
  return (
    <>
      <div className={`inset ${styles.breakdown}`}>
        <div aria-hidden>
          {PROMPT_PARTS.map((part) => (
            <span
              key={part}
              data-context-part={part}
              style={{
                width: `${(100 * estimatePartTokens(turn, part)) / Math.max(windowTokens, getContextTokenCount(turn), 1)}%`,
              }}
            />
          ))}
        </div>
        <p className="row mono small muted">
          {PROMPT_PARTS.map((part) => (
            <span key={part} className="row">
              <i data-context-part={part} />
              {`${part} ~${formatTokens(estimatePartTokens(turn, part))}`}
            </span>
          ))}
          {windowTokens > 0 && <span>of {formatTokens(windowTokens)}</span>}
        </p>
      </div>
      <DescriptionList
        items={[
          [
            "Cost",
            cost ? (
              <span key="cost" className="cost">
                {formatCost(cost)}
              </span>
            ) : (
              turn.status !== "running" && "not billed"
            ),
          ],
          ["Confidence", cost && CONFIDENCE_LABELS[cost.confidence]],
          ["Model", turn.modelId],
          ["Input tokens", formatCount(tokens.promptTokens)],
          [
            "Read from the cache",
            formatCacheHitRate(turn) && `${formatCount(tokens.cachedTokens)} (${formatCacheHitRate(turn)})`,
          ],
          ["Written to the cache", formatCount(tokens.cacheWriteTokens || undefined)],
          ["Output tokens", formatCount(tokens.completionTokens)],
        ]}
      />
      <DescriptionList
        items={[
          ["Began", formatDateTime(turn.startedAt)],
          ["Held", formatOptionalDuration(turn.heldMs)],
          ["First byte", formatOptionalDuration(turn.firstByteMs)],
          ["Whole turn", formatOptionalDuration(turn.durationMs)],
          ["State", STATUS_LABELS[turn.status]],
        ]}
      />
      {turn.status === "running" && canStop && (
        <Button onClick={() => void cancelTurn(turn.id).catch(showErrorToast)}>Stop this turn</Button>
      )}
      {turn.canReplay && <Button onClick={() => pickReplayModel(turn, thread)}>Replay on another model</Button>}
    </>
  );
}
