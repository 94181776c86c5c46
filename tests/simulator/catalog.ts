// All providers, models and prices in this catalog are fictional.
import { UNUSED_MODEL_FIELDS } from "./unused-fields";

export const MODELS = {
  /** Supports reasoning, image input and PDF input. Caches prompts only with `cache_control`. */
  sage: "northwind/sage-4.5",
  /** Text only. Caches prompts automatically. */
  swift: "lumen/swift-2",
  /** Has a context length of 4,096 tokens. */
  pocket: "tern/pocket-1",
  /** Has a context length of 1,000,000 tokens, and higher prices above 200,000 prompt tokens. */
  horizon: "atlas/horizon-pro",
  painter: "lumen/painter-1",
  /** Has no fixed price, and routes requests to `MODELS.swift`. */
  router: "relay/auto",
  /** Free, and served only by hosts that retain prompts. */
  keeper: "magpie/keeper-7b:free",
};

const formatPricePerToken = (usdPerMillionTokens) =>
  (usdPerMillionTokens / 1e6).toFixed(12).replace(/\.?0+$/, "") || "0";

export function createModelRow({
  id,
  name,
  contextLength = 128_000,
  price = [1, 4],
  capabilityFlags = "",
  created = 1_790_000_000,
  pricing = {},
  ...overrides
}) {
  const hasCapability = (flag) => capabilityFlags.includes(flag);
  const inputModalities = ["text", ...(hasCapability("V") ? ["image"] : []), ...(hasCapability("F") ? ["file"] : [])];
  const outputModalities = ["text", ...(hasCapability("I") ? ["image"] : [])];
  return {
    ...UNUSED_MODEL_FIELDS,
    id,
    links: { details: `/api/v1/models/${id}/endpoints` },
    canonical_slug: `${id.split(":")[0]}-20261101`,
    name,
    created,
    description: `${name.split(": ").at(-1)} is a simulated model. It writes from a script, and nothing is charged for it.`,
    context_length: contextLength,
    architecture: {
      modality: `${inputModalities.join("+")}->${outputModalities.join("+")}`,
      input_modalities: inputModalities,
      output_modalities: outputModalities,
      tokenizer: "Other",
    },
    pricing: { prompt: formatPricePerToken(price[0]), completion: formatPricePerToken(price[1]), ...pricing },
    top_provider: {
      context_length: contextLength,
      max_completion_tokens: contextLength > 100_000 ? 64_000 : null,
      is_moderated: false,
    },
    supported_parameters: [
      "max_tokens",
      "temperature",
      ...(hasCapability("R") ? ["reasoning"] : []),
      ...(hasCapability("T") ? ["tools", "structured_outputs"] : []),
    ],
    ...(hasCapability("R") && { reasoning: { mandatory: false, supported_efforts: ["high", "medium", "low"] } }),
    ...overrides,
  };
}

const PROVIDERS =
  "Northwind,Lumen,Atlas,Tern,Magpie,Boreal Labs,Cobalt,DriftWorks,Ember,Fjord AI,Granite,Halcyon,IronLeaf,Juniper,Kestrel,Larch".split(
    ",",
  );
const FAMILIES = "Compass,Beacon,Quill,Ridge,Prism,Harbor,Cinder,Marlin,Orchid,Tundra,Vertex,Willow,Zephyr".split(",");
const VARIANT_NAMES = ["", "Mini", "Large", "Coder", "Thinking"];
const CONTEXT_LENGTHS = [8192, 32_768, 131_072, 200_000, 262_144, 1_000_000, 131_072];
const CAPABILITY_FLAGS = ["", "T", "RT", "VT", "RVT", "RVTF"];

function createSyntheticModelRow(index) {
  const provider = PROVIDERS[index % PROVIDERS.length];
  const version = `${1 + Math.floor(index / 208) * 3 + (index % 3)}${index % 4 ? `.${index % 7}` : ""}`;
  const modelName =
    `${FAMILIES[index % FAMILIES.length]} ${version} ${VARIANT_NAMES[index % VARIANT_NAMES.length]}`.trim();
  const isFree = index % 23 === 5;
  const inputPrice = isFree ? 0 : [0.05, 0.15, 0.4, 0.6, 1.25, 2, 3, 5, 15][index % 9];
  return createModelRow({
    id: `${provider}/${modelName}`.toLowerCase().replaceAll(" ", "-") + (isFree ? ":free" : ""),
    name: `${provider}: ${modelName}${isFree ? " (free)" : ""}`,
    contextLength: CONTEXT_LENGTHS[index % CONTEXT_LENGTHS.length],
    price: [inputPrice, inputPrice * 4],
    capabilityFlags: CAPABILITY_FLAGS[index % CAPABILITY_FLAGS.length],
    created: 1_780_000_000 - index * 86_400,
  });
}

export function createMockCatalog(modelCount = 400) {
  const namedModels = [
    {
      id: MODELS.sage,
      name: "Northwind: Sage 4.5",
      contextLength: 200_000,
      price: [3, 15],
      capabilityFlags: "RVTF",
      pricing: {
        input_cache_read: formatPricePerToken(0.3),
        input_cache_write: formatPricePerToken(3.75),
        input_cache_write_1h: formatPricePerToken(6),
        web_search: "0.01",
      },
    },
    {
      id: MODELS.swift,
      name: "Lumen: Swift 2",
      price: [0.25, 2],
      capabilityFlags: "T",
      pricing: { input_cache_read: formatPricePerToken(0.025) },
    },
    {
      id: MODELS.horizon,
      name: "Atlas: Horizon Pro",
      contextLength: 1_000_000,
      price: [1.25, 10],
      capabilityFlags: "RVT",
      pricing: {
        web_search: "0.01",
        overrides: [
          { min_prompt_tokens: 200_000, prompt: formatPricePerToken(2.5), completion: formatPricePerToken(15) },
        ],
      },
    },
    { id: MODELS.pocket, name: "Tern: Pocket 1", contextLength: 4096, price: [0.02, 0.04] },
    { id: MODELS.painter, name: "Lumen: Painter 1", contextLength: 32_768, price: [0.3, 2.5], capabilityFlags: "VI" },
    { id: MODELS.router, name: "Auto Router", contextLength: 128_000, pricing: { prompt: "-1", completion: "-1" } },
    { id: MODELS.keeper, name: "Magpie: Keeper 7B (free)", contextLength: 32_768, price: [0, 0] },
  ].map(createModelRow);
  const batchVariant = createModelRow({
    id: `${MODELS.sage}:batch`,
    name: "Northwind: Sage 4.5 (batch)",
    price: [1.5, 7.5],
  });
  return [
    ...namedModels,
    batchVariant,
    ...Array.from({ length: modelCount - namedModels.length }, (_, index) => createSyntheticModelRow(index)),
  ];
}
