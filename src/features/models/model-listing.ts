import { getBackendPolicy } from "@/protocol/backend-policy";
import {
  canGenerateImages,
  getShortModelName,
  getWindowTokens,
  type ModelDefinition,
  type ModelPreferences,
} from "@/protocol/models";

const SORT_LABELS = {
  newest: "newest first",
  window: "largest window first",
  price: "cheapest first",
  name: "A to Z",
};
type SortOrder = keyof typeof SORT_LABELS;

export interface ModelFilters {
  reasoning: boolean;
  vision: boolean;
  tools: boolean;
  free: boolean;
  images: boolean;
  provider: string;
  minWindowTokens: number;
  /** Maximum output price, in USD per million tokens. */
  maxPrice: number;
  sort: SortOrder;
}

export const DEFAULT_FILTERS: ModelFilters = {
  reasoning: false,
  vision: false,
  tools: false,
  free: false,
  images: false,
  provider: "",
  minWindowTokens: 0,
  maxPrice: Infinity,
  sort: "newest",
};

const MAX_RECENT_MODELS = 5;
const compareAlphabetically = new Intl.Collator("en", { numeric: true }).compare;

export const getProviderName = (model: ModelDefinition) => model.provider ?? "Other";

// Returns the sum of the input and output prices. A variable price counts as `Infinity`, so it fails every price limit
// and sorts last.
const getCombinedPrice = ({ pricing }: ModelDefinition) =>
  (pricing?.prompt ?? Infinity) + (pricing?.completion ?? Infinity);

const COMPARATORS: Record<SortOrder, (a: ModelDefinition, b: ModelDefinition) => number> = {
  newest: (a, b) => (b.metadata.listedAt ?? 0) - (a.metadata.listedAt ?? 0),
  window: (a, b) => getWindowTokens(b) - getWindowTokens(a),
  price: (a, b) => getCombinedPrice(a) - getCombinedPrice(b) || 0,
  name: (a, b) => compareAlphabetically(getShortModelName(a), getShortModelName(b)),
};

function matchesFilters(model: ModelDefinition, filters: ModelFilters): boolean {
  const { capabilities, pricing } = model;
  return (
    (!filters.reasoning || capabilities.reasoning) &&
    (!filters.vision || capabilities.vision) &&
    (!filters.tools || capabilities.tools) &&
    (!filters.free || model.free) &&
    (!filters.images || canGenerateImages(model)) &&
    (!filters.provider || getProviderName(model) === filters.provider) &&
    getWindowTokens(model) >= filters.minWindowTokens &&
    (pricing?.completion ?? Infinity) <= filters.maxPrice / 1_000_000
  );
}

export type ListRow = { heading: string; model?: undefined } | { model: ModelDefinition };

/**
 * Builds the rows of the model list. If `isSearching`, returns a flat list, in the order of `matchedModels` under the
 * default sort. Otherwise returns the Pinned, Favorites, Recent and Local sections, followed by the remaining models.
 */
export function buildListRows(
  matchedModels: ModelDefinition[],
  isSearching: boolean,
  filters: ModelFilters,
  modelPreferences: ModelPreferences[],
): ListRow[] {
  const models = matchedModels.filter((model) => matchesFilters(model, filters));
  if (isSearching)
    return (filters.sort === "newest" ? models : models.sort(COMPARATORS[filters.sort])).map((model) => ({ model }));

  const remainingModels = new Map(models.sort(COMPARATORS[filters.sort]).map((model) => [model.id, model]));
  const buildSection = (heading: string, ids: string[], limit = Infinity): ListRow[] => {
    const sectionModels = ids.flatMap((id) => remainingModels.get(id) ?? []).slice(0, limit);
    for (const { id } of sectionModels) remainingModels.delete(id);
    return sectionModels.length > 0 ? [{ heading }, ...sectionModels.map((model) => ({ model }))] : [];
  };
  const filterModelIds = (predicate: (preferences: ModelPreferences) => unknown) =>
    modelPreferences.filter(predicate).map(({ modelId }) => modelId);
  return [
    ...buildSection("Pinned", filterModelIds((preferences) => preferences.pinned).sort(compareAlphabetically)),
    ...buildSection("Favorites", filterModelIds((preferences) => preferences.favorite).sort(compareAlphabetically)),
    ...buildSection(
      "Recent",
      filterModelIds((preferences) => preferences.lastUsedAt),
      MAX_RECENT_MODELS,
    ),
    ...buildSection(
      "Local",
      models.flatMap((model) => (getBackendPolicy(model).backendId === "local" ? model.id : [])),
    ),
    ...buildSection(`All models · ${SORT_LABELS[filters.sort]}`, [...remainingModels.keys()]),
  ];
}
