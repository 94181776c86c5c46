import { memo, useEffect, useMemo, useRef, useState, type KeyboardEvent, type RefObject } from "react";
import type { ModelDefinition } from "@/protocol/models";
import { isComposing, usesVirtualKeyboard, useIsWide } from "@/ui/device";
import { IconButton, Button } from "@/ui/buttons";
import { useCloseOnBack } from "@/ui/use-close-on-back";
import { SearchField } from "@/ui/search-field";
import { Sheet } from "@/ui/sheet";
import { PresetButtons } from "./preset-buttons";
import { useConnection } from "@/client/stores/connection-store";
import { retryWithBackoff } from "@/client/api/retry";
import { showErrorToast } from "@/client/api/error-reporting";
import { useWorkspace } from "@/client/stores/workspace-store";
import { syncCatalog } from "@/client/actions/workspace-actions";
import { ModelDetail } from "./model-detail";
import { AdvancedFilters, QuickFilters } from "./model-filters";
import { MODEL_LIST_ID, ModelList, getRowId } from "./model-list";
import { buildListRows, DEFAULT_FILTERS, type ModelFilters, type ListRow } from "./model-listing";
import { createModelSearch } from "./model-search";
import { loadCatalog, useModels } from "@/client/stores/model-store";
import { closePicker, usePicker } from "@/client/stores/model-picker-store";
import styles from "./model-picker.module.css";

const INDEX_OFFSETS_BY_KEY: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };
const EMPTY_MODEL_LIST: ModelDefinition[] = [];

function findModelAtOffset(rows: ListRow[], index: number, offset: number): ModelDefinition | undefined {
  const models = rows.flatMap((row) => row.model ?? []);
  const modelIndex = models.findIndex((model) => model === rows[index]?.model);
  return models[Math.max(0, Math.min(models.length - 1, modelIndex + offset))];
}

function EmptyState({ catalogSize, onClear }: { catalogSize: number | undefined; onClear: () => void }) {
  const { failure } = useWorkspace().catalog;
  const { isOffline } = useConnection();
  return (
    <div className={`stack ${styles.list} ${styles.empty}`}>
      <p className="note">
        {catalogSize
          ? "No model matches."
          : catalogSize === 0
            ? `The catalog is empty. ${failure ?? ""}`
            : isOffline
              ? "The catalog shows when the server is back."
              : "Loading the catalog…"}
      </p>
      {catalogSize === 0 && <Button onClick={() => void syncCatalog()}>Refresh the catalog</Button>}
      {Boolean(catalogSize) && <Button onClick={onClear}>Clear the search and filters</Button>}
    </div>
  );
}

interface ModelBrowserProps {
  catalog: ModelDefinition[] | null;
  searchModels: (query: string) => ModelDefinition[];
  inputRef: RefObject<HTMLInputElement | null>;
}

function selectModel(model: ModelDefinition): void {
  closePicker();
  usePicker.getState().request?.onPick(model);
}

const ModelBrowser = memo(function ModelBrowser({ catalog, searchModels, inputRef }: ModelBrowserProps) {
  const { marks, settings } = useWorkspace();
  // Show no heading when the picker was opened from the composer, the only caller that sets `onPreset`.
  const heading = usePicker(({ request }) => (request?.onPreset ? undefined : request?.title));
  const isWideScreen = useIsWide();
  const [query, setQuery] = useState("");
  const [filters, setFilters] = useState(DEFAULT_FILTERS);
  const [showsAdvancedFilters, setShowsAdvancedFilters] = useState(false);
  const [highlightedModel, setHighlightedModel] = useState<ModelDefinition>();
  const scrollResetKey = useMemo(() => ({ query, filters }), [query, filters]);
  const aliasModelId = settings.aliases.find(({ name }) => name === query.trim().toLowerCase())?.modelId;
  const rows = useMemo(() => {
    const aliasMatches = aliasModelId ? searchModels(aliasModelId).filter(({ id }) => id === aliasModelId) : [];
    return buildListRows([...new Set([...aliasMatches, ...searchModels(query)])], query.trim() !== "", filters, marks);
  }, [searchModels, query, aliasModelId, filters, marks]);

  const visibleModelCount = rows.filter(({ model }) => model).length;
  const highlightedIndex = rows.findIndex(({ model }) => model && model.id === highlightedModel?.id);
  const activeIndex = highlightedIndex >= 0 ? highlightedIndex : rows.findIndex(({ model }) => model);
  const activeModel = rows[activeIndex]?.model;
  const [inspectedModel, setInspectedModel] = useState<ModelDefinition>();
  useCloseOnBack(inspectedModel !== undefined, () => setInspectedModel(undefined));

  const updateSearch = (nextQuery: string, changes: Partial<ModelFilters> = {}) => {
    setQuery(nextQuery);
    setFilters({ ...filters, ...changes });
    setHighlightedModel(undefined);
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    const offset = INDEX_OFFSETS_BY_KEY[event.key];
    if (isComposing(event) || (!offset && event.key !== "Enter")) return;
    event.preventDefault();
    if (offset) setHighlightedModel(findModelAtOffset(rows, activeIndex, offset));
    else if (activeModel) selectModel(activeModel);
  };
  const filterProps = { filters, onChange: (changes: Partial<ModelFilters>) => updateSearch(query, changes) };

  if (inspectedModel && !isWideScreen)
    return <ModelDetail model={inspectedModel} onPick={selectModel} onBack={() => setInspectedModel(undefined)} />;
  return (
    <>
      <div className={`stack ${styles.controls}`}>
        {heading && (
          <span aria-hidden className="caption">
            {heading}
          </span>
        )}
        <div className="row">
          <SearchField
            ref={inputRef}
            label="Search models"
            role="combobox"
            aria-haspopup="grid"
            aria-expanded={rows.length > 0}
            aria-controls={rows.length > 0 ? MODEL_LIST_ID : undefined}
            aria-activedescendant={activeModel && getRowId(activeIndex)}
            statusText={
              catalog &&
              (visibleModelCount < catalog.length ? `${visibleModelCount} / ${catalog.length}` : catalog.length)
            }
            value={query}
            onChange={(event) => updateSearch(event.target.value)}
            onKeyDown={handleKeyDown}
          />
          <IconButton
            icon="sliders"
            label="Sort and filter"
            className="raised"
            aria-pressed={showsAdvancedFilters}
            onClick={() => setShowsAdvancedFilters(!showsAdvancedFilters)}
          />
          <IconButton icon="close" label="Close" onClick={closePicker} style={{ marginInline: -6 }} />
        </div>
        <QuickFilters {...filterProps} />
        {!query && <PresetButtons className={styles.toggles} />}
        {showsAdvancedFilters && <AdvancedFilters {...filterProps} models={catalog ?? EMPTY_MODEL_LIST} />}
      </div>
      <div className={styles.panes}>
        {rows.length > 0 ? (
          <ModelList
            {...{ rows, activeIndex, scrollResetKey }}
            highlightsActiveRow={!usesVirtualKeyboard()}
            onPick={selectModel}
            onInspect={isWideScreen ? setHighlightedModel : setInspectedModel}
          />
        ) : (
          <EmptyState catalogSize={catalog?.length} onClear={() => updateSearch("", DEFAULT_FILTERS)} />
        )}
        {isWideScreen && activeModel && <ModelDetail model={activeModel} onPick={selectModel} />}
      </div>
    </>
  );
});

/**
 * Renders the model picker sheet. It is mounted closed while the page is idle, so that the catalog, its search index
 * and the first rows are ready before the first tap.
 */
export default function ModelPicker() {
  const { open, request } = usePicker();
  const { syncedAt } = useWorkspace().catalog;
  const catalog = useModels((state) => state.catalog);
  const searchModels = useMemo(() => createModelSearch(catalog ?? EMPTY_MODEL_LIST), [catalog]);
  const inputRef = useRef<HTMLInputElement>(null);
  const [closeCount, setCloseCount] = useState(0);

  // Warm up the search code, which is several times slower on its first run, so that the first keystroke is not
  // delayed.
  useEffect(() => void buildListRows(searchModels("model 1"), true, DEFAULT_FILTERS, []), [searchModels]);
  useEffect(() => {
    const modelState = useModels.getState();
    if (!modelState.catalog || modelState.syncedAt !== syncedAt) retryWithBackoff(loadCatalog).catch(showErrorToast);
  }, [syncedAt]);

  return (
    <Sheet
      title={request?.title ?? ""}
      variant="full"
      open={open}
      onClose={closePicker}
      initialFocusRef={inputRef}
      className={styles.picker}
      keepMounted
      onClosed={() => setCloseCount(closeCount + 1)}
    >
      <ModelBrowser key={closeCount} {...{ catalog, searchModels, inputRef }} />
    </Sheet>
  );
}
