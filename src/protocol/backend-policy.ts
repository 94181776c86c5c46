import type { ModelDefinition } from "./models";

/** The rules that depend on whether a model runs in the cloud or on the owner's machine. */
export interface BackendPolicy {
  backendId: "cloud" | "local";
  /** The name of the backend in error messages. */
  backendName: string;
  /** If false, a request costs $0, no budget cap applies, and there is no upstream cost record to look up. */
  isBilled: boolean;
  /** If true, other parties' hosts serve the model, so the data collection preference and fallback models apply. */
  hasRouting: boolean;
  /** If false, no cloud model may receive the conversation, either as an auxiliary model or as a substitute. */
  allowsCloudModels: boolean;
  allowsWebSearch: boolean;
  /** If false, only the text extracted from a PDF is sent. */
  acceptsPdfs: boolean;
  /** If true, the reasoning effort is omitted unless the output limit exceeds `MIN_REASONING_TOKENS`. */
  hasReasoningMinimum: boolean;
}

export function getBackendPolicy({ local }: Pick<ModelDefinition, "local">): BackendPolicy {
  const isCloud = !local;
  return {
    backendId: isCloud ? "cloud" : "local",
    backendName: isCloud ? "OpenRouter" : "Ollama",
    isBilled: isCloud,
    hasRouting: isCloud,
    allowsCloudModels: isCloud,
    allowsWebSearch: isCloud,
    acceptsPdfs: isCloud,
    hasReasoningMinimum: isCloud,
  };
}
