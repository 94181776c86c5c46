import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { formatSpend } from "@/protocol/format";
import type { UsageReport } from "@/protocol/usage";
import { formatTimeOfDay, formatDay, formatMonth } from "@/ui/date-format";
import styles from "./usage.module.css";

const LABEL_FORMATTERS = { hour: formatTimeOfDay, day: formatDay, month: formatMonth };
const INDEX_OFFSETS_BY_KEY: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: -Infinity,
  End: Infinity,
};

/**
 * Renders a bar chart with the slider role: the pointer or the arrow keys select a period. A visually hidden list gives
 * screen readers the same values.
 */
export function CostChart({ step, periods }: Pick<UsageReport, "step" | "periods">) {
  const [selectedIndex, setSelectedIndex] = useState<number>();
  const lastIndex = periods.length - 1;
  const maxCostUsd = Math.max(...periods.map(({ spend }) => spend.usd));
  const formatPeriodLabel = (index: number) => LABEL_FORMATTERS[step](periods[index]?.start ?? 0);
  const formatPeriodCost = (index: number) =>
    periods[index] && `${formatPeriodLabel(index)}: ${formatSpend(periods[index].spend)}`;
  const selectPeriod = (index: number) => setSelectedIndex(Math.max(0, Math.min(lastIndex, index)));

  const handlePointerEvent = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    selectPeriod(Math.floor(((clientX - left) / width) * periods.length));
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    const offset = INDEX_OFFSETS_BY_KEY[event.key];
    if (!offset) return;
    event.preventDefault();
    selectPeriod((selectedIndex ?? lastIndex) + offset);
  };
  return (
    <>
      <div
        role="slider"
        tabIndex={0}
        aria-label={`Cost by ${step}`}
        aria-valuemin={0}
        aria-valuemax={lastIndex}
        aria-valuenow={selectedIndex ?? lastIndex}
        aria-valuetext={formatPeriodCost(selectedIndex ?? lastIndex)}
        data-handles-swipes
        className={styles.bars}
        onPointerDown={handlePointerEvent}
        onPointerMove={handlePointerEvent}
        onKeyDown={handleKeyDown}
      >
        {periods.map(({ start, spend }, index) => (
          <span
            key={start}
            data-empty={spend.usd === 0 || undefined}
            data-hovered={index === selectedIndex || undefined}
            style={{ height: `${maxCostUsd && (100 * spend.usd) / maxCostUsd}%` }}
          />
        ))}
      </div>
      <div aria-hidden className={`row mono small muted ${styles.axis}`}>
        <span>{formatPeriodLabel(0)}</span>
        <span className="cost">{selectedIndex !== undefined && formatPeriodCost(selectedIndex)}</span>
        <span>{formatPeriodLabel(lastIndex)}</span>
      </div>
      <ul aria-label={`Each ${step} with a cost`} className="visually-hidden">
        {periods.map(
          ({ start, spend }, index) =>
            (spend.usd > 0 || spend.unknownCount > 0) && <li key={start}>{formatPeriodCost(index)}</li>,
        )}
      </ul>
    </>
  );
}
