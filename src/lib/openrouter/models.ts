import type { ModelDefinition } from "@/protocol/models";
import { getCapabilities, hasNonTokenPricing, listEfforts } from "./capabilities";
import { normalizePricing } from "./pricing";
import type { WireModel } from "./schemas";

// Detects models without chat support by the id suffix ":batch", because no catalog field identifies them. No other
// code parses a model id.
const isBatchOnly = (model: WireModel) => model.id.endsWith(":batch");

const getModelName = (model: WireModel) => model.name?.trim() || model.id;
const getFirstWord = (name: string) => /^\p{L}+/u.exec(name)?.[0].toLowerCase() ?? name;

/**
 * Returns a function that derives the provider from a model name, because the catalog has no provider field. Most of
 * `names` have the form "Provider: Model". The others, such as "Claude Opus 5", are matched by their first word against
 * the providers and families of those names.
 */
function createProviderResolver(names: string[]): (name: string) => string | undefined {
  const splitName = (name: string) => /^(.+?): (.+)/.exec(name)?.slice(1) ?? [];
  const providersByFamily = new Map<string, string>();
  const providersByFirstWord = new Map<string, string>();
  for (const [provider, model] of names.map(splitName)) {
    if (!provider || !model) continue;
    providersByFirstWord.set(getFirstWord(provider), provider);
    if (!providersByFamily.has(getFirstWord(model))) providersByFamily.set(getFirstWord(model), provider);
  }
  return (name) =>
    splitName(name)[0] ?? providersByFirstWord.get(getFirstWord(name)) ?? providersByFamily.get(getFirstWord(name));
}

function normalizeModel(model: WireModel, provider: string | undefined): ModelDefinition {
  const pricing = model.pricing && !hasNonTokenPricing(model) ? normalizePricing(model.pricing) : undefined;
  const topProviderWindowTokens = model.top_provider?.context_length || undefined;
  const contextLength = model.context_length || topProviderWindowTokens;
  return {
    id: model.id,
    name: getModelName(model),
    provider,
    description: model.description,
    contextLength,
    assuredContextLength:
      topProviderWindowTokens && contextLength && topProviderWindowTokens < contextLength
        ? topProviderWindowTokens
        : undefined,
    maxOutputTokens: model.top_provider?.max_completion_tokens || undefined,
    pricing,
    free: pricing?.prompt === 0 && pricing.completion === 0 && !pricing.request,
    capabilities: getCapabilities(model),
    efforts: listEfforts(model),
    metadata: {
      architecture: model.architecture?.modality,
      tokenizer: model.architecture?.tokenizer,
      canonicalId: model.canonical_slug,
      listedAt: model.created && model.created * 1000,
      expiresOn: model.expiration_date,
      parameters: model.supported_parameters,
    },
  };
}

export function normalizeCatalog(rows: WireModel[]): ModelDefinition[] {
  const uniqueRows = [...new Map(rows.map((row) => [row.id, row])).values()].filter((row) => !isBatchOnly(row));
  const resolveProvider = createProviderResolver(uniqueRows.map(getModelName));
  return uniqueRows
    .map((row) => normalizeModel(row, resolveProvider(getModelName(row))))
    .filter((model) => model.capabilities.text);
}
