import { getNumberAtPath, getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import type { ModelDefinition } from "@/protocol/models";
import { toLocalModelId } from "./local-model-ids";

// Ollama allocates memory for the entire context window, and a model's trained maximum would not fit on most machines.
const CHAT_WINDOW_TOKENS = 32_768;
const FALLBACK_WINDOW_TOKENS = 4096;

/** Returns true for a model hosted in Ollama's cloud, which `/api/tags` also lists. */
const isRemote = (modelJson: unknown) => Boolean(getAtPath(modelJson, "remote_host"));

/**
 * Returns the supported reasoning efforts. gpt-oss accepts only a level and cannot disable reasoning; other models
 * accept only a boolean.
 */
const listEfforts = (architecture: string) =>
  /^gpt-?oss$/.test(architecture) ? ["low", "medium", "high"] : ["none", "on"];

/**
 * Builds a model definition from an entry of `/api/tags` and the response of `/api/show`. Returns undefined unless it
 * is a local chat model.
 */
export function parseOllamaModel(tagsEntry: unknown, showResponse: unknown): ModelDefinition | undefined {
  const hasCapability = (capability: string) => getArrayAtPath(showResponse, "capabilities").includes(capability);
  if (isRemote(tagsEntry) || isRemote(showResponse) || !hasCapability("completion")) return undefined;
  const name = getStringAtPath(tagsEntry, "name");
  const modelInfo = getAtPath(showResponse, "model_info");
  const architecture = getStringAtPath(modelInfo, "general.architecture");
  const trainedWindowTokens = getNumberAtPath(modelInfo, `${architecture}.context_length`) ?? FALLBACK_WINDOW_TOKENS;
  const configuredWindowTokens =
    Number(/^num_ctx\s+(\d+)/m.exec(getStringAtPath(showResponse, "parameters"))?.[1]) || CHAT_WINDOW_TOKENS;
  const variantLabels = [
    getStringAtPath(tagsEntry, "details", "parameter_size"),
    getStringAtPath(tagsEntry, "details", "quantization_level"),
  ].filter(Boolean);
  return {
    id: toLocalModelId(name),
    name: `Ollama: ${name.replace(/:latest$/, "")}`,
    provider: "Ollama",
    local: true,
    free: true,
    description: `Runs in your Ollama, at no cost. ${variantLabels.join(", ")}`,
    contextLength: Math.min(trainedWindowTokens, configuredWindowTokens),
    pricing: { prompt: 0, completion: 0 },
    capabilities: {
      text: true,
      vision: hasCapability("vision"),
      reasoning: hasCapability("thinking"),
      tools: hasCapability("tools"),
      structuredOutput: true,
      files: false,
      imageOutput: false,
    },
    efforts: hasCapability("thinking") ? listEfforts(architecture) : undefined,
    metadata: {
      listedAt: Date.parse(getStringAtPath(tagsEntry, "modified_at")) || undefined,
      parameters: ["temperature"],
    },
  };
}
