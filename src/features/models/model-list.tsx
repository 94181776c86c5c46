import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useCallback, useEffect, useRef } from "react";
import { formatPrices, formatTokens } from "@/protocol/format";
import { getShortModelName, getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { ProviderMonogram } from "@/ui/indicators";
import { IconButton } from "@/ui/buttons";
import { getModelPreferences, useWorkspace } from "@/client/stores/workspace-store";
import { updateModelPreferences } from "@/client/actions/workspace-actions";
import type { ListRow } from "./model-listing";
import { usePicker } from "@/client/stores/model-picker-store";
import styles from "./model-picker.module.css";

const MODEL_ROW_HEIGHT_PX = 56;
const HEADING_ROW_HEIGHT_PX = 36;
const CAPABILITY_LETTERS = [
  ["reasoning", "R"],
  ["vision", "V"],
  ["tools", "T"],
] as const;

const getRowHeight = (row: ListRow | undefined) => (row?.model ? MODEL_ROW_HEIGHT_PX : HEADING_ROW_HEIGHT_PX);

export const MODEL_LIST_ID = "model-list";
export const getRowId = (index: number) => `model-row-${index}`;

interface ModelRowCallbacks {
  onPick: (model: ModelDefinition) => void;
  onInspect: (model: ModelDefinition) => void;
}

// The buttons are excluded from the tab order: keyboard users select a row with the arrow keys and act on it in the
// detail pane.
const ModelCells = memo(function ModelCells({
  model,
  isFavorite,
  onPick,
  onInspect,
}: ModelRowCallbacks & { model: ModelDefinition; isFavorite: boolean }) {
  const name = getShortModelName(model);
  const capabilityNames = CAPABILITY_LETTERS.filter(([capability]) => model.capabilities[capability]).map(
    ([capability]) => capability,
  );
  return (
    <>
      <div role="gridcell">
        <button
          type="button"
          tabIndex={-1}
          aria-label={`About ${name}`}
          className={`icon-button ${styles.detailButton}`}
          onClick={() => onInspect(model)}
        >
          <ProviderMonogram name={model.provider ?? model.name} large />
        </button>
      </div>
      <div role="gridcell" className="grow" style={{ padding: "9px 0" }} onClick={() => onPick(model)}>
        <div className="row">
          <span className={`grow truncate ${styles.name}`}>{name}</span>
          <span className="mono cost">{formatPrices(model)}</span>
        </div>
        <div className={`row mono small muted ${styles.metadata}`}>
          <span className="grow truncate">{model.id}</span>
          <span role="img" aria-label={capabilityNames.join(", ") || "text only"}>
            {CAPABILITY_LETTERS.map(([capability, letter]) => (model.capabilities[capability] ? letter : "·")).join(
              " ",
            )}
          </span>
          <span className={styles.contextWindow}>{formatTokens(getWindowTokens(model))}</span>
        </div>
      </div>
      <div role="gridcell">
        <IconButton
          icon="star"
          tabIndex={-1}
          label={`Favorite ${name}`}
          aria-pressed={isFavorite}
          filled={isFavorite}
          onClick={() => void updateModelPreferences(model.id, { favorite: !isFavorite })}
        />
      </div>
    </>
  );
});

interface ModelRowProps extends ModelRowCallbacks {
  row: ListRow;
  index: number;
  top: number;
  isActive: boolean;
}

// Each row subscribes to `isCurrent` separately, so that opening the sheet does not re-render the other rows.
function ModelRow({ row, index, top, isActive, ...callbacks }: ModelRowProps) {
  const { model } = row;
  const isCurrent = usePicker(({ request }) => model && model.id === request?.currentId);
  const workspace = useWorkspace();
  return (
    <div
      id={getRowId(index)}
      role="row"
      aria-rowindex={index + 1}
      aria-selected={isCurrent}
      data-active={isActive || undefined}
      className={`row ${styles.listRow} ${model ? styles.model : ""}`}
      style={{ height: getRowHeight(row), top }}
    >
      {row.model ? (
        <ModelCells
          model={row.model}
          isFavorite={getModelPreferences(workspace, row.model.id).favorite}
          {...callbacks}
        />
      ) : (
        <span role="rowheader" className="caption">
          {row.heading}
        </span>
      )}
    </div>
  );
}

interface ModelListProps extends ModelRowCallbacks {
  rows: ListRow[];
  /** Index of the row that the Enter key selects. */
  activeIndex: number;
  highlightsActiveRow: boolean;
  /** The list scrolls to the top whenever this value changes. */
  scrollResetKey: unknown;
}

export function ModelList({ rows, activeIndex, highlightsActiveRow, scrollResetKey, ...callbacks }: ModelListProps) {
  const scrollContainerRef = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scrollContainerRef.current,
    estimateSize: (index) => getRowHeight(rows[index]),
    // The callback's identity changes with `rows`, which makes the virtualizer recompute the layout.
    getItemKey: useCallback((index: number) => (rows[index]?.model ? index : -1 - index), [rows]),
    initialRect: { width: 0, height: innerHeight - 160 },
    overscan: 1,
  });
  useEffect(() => {
    if (virtualizer.scrollOffset) virtualizer.scrollToOffset(0);
  }, [virtualizer, scrollResetKey]);
  useEffect(() => {
    if (highlightsActiveRow && activeIndex >= 0) virtualizer.scrollToIndex(activeIndex > 1 ? activeIndex : 0);
  }, [virtualizer, activeIndex, highlightsActiveRow]);

  return (
    <div
      ref={scrollContainerRef}
      id={MODEL_LIST_ID}
      role="grid"
      tabIndex={0}
      aria-label="Models"
      aria-rowcount={rows.length}
      className={`scroll-y ${styles.list}`}
    >
      <div role="rowgroup" style={{ position: "relative", height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => {
          const row = rows[index];
          const isActive = highlightsActiveRow && index === activeIndex;
          return row && <ModelRow key={key} top={start} {...{ row, index, isActive }} {...callbacks} />;
        })}
      </div>
    </div>
  );
}
