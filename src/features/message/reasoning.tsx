import { useState } from "react";
import { formatDuration } from "@/protocol/format";
import type { Generation } from "@/protocol/generation";
import type { StreamState } from "@/client/stores/stream-store";
import { createLazyComponent } from "@/ui/lazy-loading";
import styles from "./message.module.css";
import { separateReasoningHeadings } from "./reasoning-headings";

// `ReasoningText` is loaded lazily, so that rendering the messages does not wait for TanStack Query.
const ReasoningText = createLazyComponent(() => import("./reasoning-text"));

const PREVIEW_STEP_CHARACTERS = 400;

/**
 * Shows an answer's reasoning, collapsed by default. While the reasoning streams, the collapsed view previews its last
 * lines.
 */
export function Reasoning({ generation, liveAnswer }: { generation: Generation; liveAnswer: StreamState | undefined }) {
  const [isExpanded, setIsExpanded] = useState(false);
  const [streamedReasoning, setStreamedReasoning] = useState<string>();
  if (liveAnswer && liveAnswer.reasoning !== streamedReasoning) setStreamedReasoning(liveAnswer.reasoning);
  const isReasoning = liveAnswer !== undefined && !liveAnswer.text.trim();
  const durationMs = liveAnswer?.reasoningMs ?? generation.reasoningMs;

  return (
    <>
      <button
        type="button"
        aria-expanded={isExpanded}
        className={`row mono muted ${styles.disclosure}`}
        onClick={() => setIsExpanded(!isExpanded)}
      >
        {isReasoning ? "Reasoning…" : `Reasoned${durationMs === null ? "" : ` for ${formatDuration(durationMs)}`}`}
      </button>
      <ReasoningText
        generationId={generation.id}
        isExpanded={isExpanded}
        isAnswerLive={liveAnswer !== undefined}
        isStreaming={isReasoning}
        streamedText={streamedReasoning}
      />
      {!isExpanded && isReasoning && (
        <div aria-hidden className={`${styles.reasoning} ${styles.reasoningPreview}`}>
          {/*
           * The slice starts at a multiple of `PREVIEW_STEP_CHARACTERS`, so that the visible lines do not rewrap on
           * every delta.
           */}
          {separateReasoningHeadings(
            liveAnswer.reasoning.slice(
              Math.max(0, Math.floor(liveAnswer.reasoning.length / PREVIEW_STEP_CHARACTERS) - 1) *
                PREVIEW_STEP_CHARACTERS,
            ),
          )}
        </div>
      )}
    </>
  );
}
