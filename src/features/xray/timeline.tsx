import { useLayoutEffect, useRef, useState, type MouseEvent, type PointerEvent } from "react";
import type { ThreadTurns, Turn } from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { navigate } from "@/client/routing/navigation";
import { describeContext, getRequestGroupNames, getContextUsageRatio } from "./turn-metrics";
import styles from "./xray.module.css";

const ROW_HEIGHT_PX = 44;
const MIN_TURN_WIDTH_PX = 14;
// Maximum idle gap, as a multiple of the median turn duration. Without it, an overnight pause would take up most of the
// timeline.
const MAX_GAP_RATIO = 0.5;

/** Computes each turn's `start` and `end` as fractions from 0 to 1, with idle gaps limited by `MAX_GAP_RATIO`. */
function computeTurnSpans(turns: Turn[]) {
  let [skippedMs, latestEndMs] = [0, 0];
  const medianDurationMs =
    turns.map(({ durationMs }) => durationMs ?? 0).sort((a, b) => a - b)[turns.length >> 1] || 1000;
  const getSentAt = ({ startedAt, heldMs }: Turn) => startedAt + (heldMs ?? 0);
  const spans = turns
    .toSorted((a, b) => getSentAt(a) - getSentAt(b))
    .map((turn, index) => {
      skippedMs +=
        index === 0
          ? getSentAt(turn)
          : Math.max(0, getSentAt(turn) - skippedMs - latestEndMs - medianDurationMs * MAX_GAP_RATIO);
      const start = getSentAt(turn) - skippedMs;
      const end = start + (turn.durationMs || medianDurationMs);
      latestEndMs = Math.max(latestEndMs, end);
      return { turn, start, end };
    });
  return spans.map(({ turn, start, end }) => ({ turn, start: start / latestEndMs, end: end / latestEndMs }));
}

/**
 * Assigns request groups to rows. Subagents that do not overlap in time share a row, so that a long session needs few
 * rows.
 */
function packRows(spans: ReturnType<typeof computeTurnSpans>, groupNames: Map<string, string>) {
  const rows: { ids: string[]; availableFrom: number }[] = [];
  for (const [id, name] of groupNames) {
    const groupSpans = spans.filter(({ turn }) => turn.lane === id);
    const availableFrom = name === id ? Infinity : Math.max(...groupSpans.map(({ end }) => end));
    const row =
      name === id ? undefined : rows.find((candidateRow) => candidateRow.availableFrom <= (groupSpans[0]?.start ?? 0));
    if (row) Object.assign(row, { ids: [...row.ids, id], availableFrom });
    else rows.push({ ids: [id], availableFrom });
  }
  return rows.map(({ ids }) => ({
    ids,
    name: ids.length > 1 ? `${ids.length} subagents` : groupNames.get(ids[0] ?? ""),
  }));
}

/**
 * Renders a row for each agent and a bar for each turn. A bar's width is the turn's duration and its height is the
 * context usage. `TurnColumn` is the keyboard-accessible equivalent.
 */
export function Timeline({
  threadTurns: { thread, turns },
  selectedId,
}: {
  threadTurns: ThreadTurns;
  selectedId?: string;
}) {
  const scrollContainerRef = useRef<HTMLDivElement>(null);
  const [visibleRange, setVisibleRange] = useState({ startFraction: 0, widthFraction: 1 });
  const groupNames = getRequestGroupNames(turns);
  const spans = computeTurnSpans(turns);
  const rows = packRows(spans, groupNames);
  const maxContextUsage = Math.max(...turns.map(getContextUsageRatio)) || 1;

  const measureVisibleRange = () => {
    const container = scrollContainerRef.current;
    if (container)
      setVisibleRange({
        startFraction: container.scrollLeft / container.scrollWidth,
        widthFraction: container.clientWidth / container.scrollWidth,
      });
  };
  const scrollToFraction = (xFraction: number) =>
    scrollContainerRef.current?.scrollTo(
      xFraction * scrollContainerRef.current.scrollWidth - scrollContainerRef.current.clientWidth / 2,
      0,
    );
  const initialFractionRef = useRef(spans.find(({ turn }) => turn.id === selectedId)?.start ?? 1);
  useLayoutEffect(() => void scrollToFraction(initialFractionRef.current), []);
  useLayoutEffect(measureVisibleRange, [turns.length]);

  const getPointerFraction = ({ clientX, currentTarget }: MouseEvent) =>
    (clientX - currentTarget.getBoundingClientRect().left) / currentTarget.getBoundingClientRect().width;
  // Opens the turn nearest to the click in the clicked row, because the bar of a short turn is too narrow to click.
  const openNearestTurn = (event: MouseEvent) => {
    const [xFraction, row] = [
      getPointerFraction(event),
      rows[Math.floor((event.clientY - event.currentTarget.getBoundingClientRect().top) / ROW_HEIGHT_PX)],
    ];
    const computeDistance = ({ start, end }: (typeof spans)[number]) => Math.max(0, start - xFraction, xFraction - end);
    const [nearestSpan] = spans
      .filter(({ turn }) => row?.ids.includes(turn.lane))
      .sort((a, b) => computeDistance(a) - computeDistance(b));
    if (nearestSpan) navigate(ROUTES.xray.build(thread.sourceId, thread.id, nearestSpan.turn.id, "timing"));
  };
  const handleMinimapDrag = (event: PointerEvent) => event.buttons && scrollToFraction(getPointerFraction(event));
  const renderBars = (rowHeight: number) =>
    spans.map(({ turn, start, end }) => {
      const height = rowHeight * (0.15 + (0.65 * getContextUsageRatio(turn)) / maxContextUsage);
      return (
        <rect
          key={turn.id}
          x={`${100 * start}%`}
          width={`${Math.max(0.25, 100 * (end - start) - 0.2)}%`}
          y={(rows.findIndex(({ ids }) => ids.includes(turn.lane)) + 0.92) * rowHeight - height}
          height={height}
          data-state={turn.id === selectedId ? "selected" : turn.cacheMiss ? "cache-miss" : turn.status}
        >
          <title>{`#${turn.number} ${groupNames.get(turn.lane)} · ${turn.label} · ${describeContext(turn)}`}</title>
        </rect>
      );
    });

  return (
    <figure aria-label="Timeline" className={`inset ${styles.timeline}`}>
      <div className="row">
        <ul className="mono small muted">
          {rows.map(({ ids, name }) => (
            <li key={ids[0]} style={{ height: ROW_HEIGHT_PX }}>
              {name}
            </li>
          ))}
        </ul>
        <div ref={scrollContainerRef} tabIndex={0} data-scroll-x className="grow" onScroll={measureVisibleRange}>
          <svg
            aria-hidden
            height={rows.length * ROW_HEIGHT_PX}
            style={{ minWidth: turns.length * MIN_TURN_WIDTH_PX }}
            onClick={openNearestTurn}
          >
            {renderBars(ROW_HEIGHT_PX)}
          </svg>
        </div>
      </div>
      {visibleRange.widthFraction < 1 && (
        <svg
          aria-hidden
          data-handles-swipes
          height={ROW_HEIGHT_PX}
          className={styles.minimap}
          onPointerDown={handleMinimapDrag}
          onPointerMove={handleMinimapDrag}
        >
          {renderBars(ROW_HEIGHT_PX / rows.length)}
          <rect
            data-state="viewport"
            x={`${100 * visibleRange.startFraction}%`}
            width={`${100 * visibleRange.widthFraction}%`}
            height="100%"
          />
        </svg>
      )}
      <figcaption className="mono small muted">Length is time, height is context, amber a cache miss.</figcaption>
    </figure>
  );
}
