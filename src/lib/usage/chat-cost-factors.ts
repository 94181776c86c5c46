import type { ModelDefinition } from "@/protocol/models";
import { MAX_SEARCHES } from "@/protocol/prices";
import { TEMPLATE_TOKENS } from "@/protocol/token-estimate";
import type { TokenCalibrator } from "./token-calibrator";
import type { GenerationRequest, ModelMessageFile, SearchFactors } from "../gateway/types";
import type { CostFactors } from "./cost-limit";

export type ChatRequestSize = Pick<GenerationRequest, "maxTokens" | "webSearch" | "generatesImages"> &
  Partial<Pick<GenerationRequest, "messages">>;

const SEARCH_FACTORS: Record<"tool" | "once", SearchFactors> = {
  tool: { mode: "loop", count: MAX_SEARCHES },
  once: { mode: "once", count: 1 },
};

export interface ChatCostDependencies {
  calibration: TokenCalibrator;
  /** Returns the maximum number of tokens that a host can bill for `upload` beyond its share of the prompt estimate. */
  getExtraFileTokens: (upload: ModelMessageFile) => number;
}

export function computeChatCostFactors(
  { calibration, getExtraFileTokens }: ChatCostDependencies,
  model: ModelDefinition,
  estimatedPromptTokens: number,
  { maxTokens, webSearch, generatesImages, messages = [] }: ChatRequestSize,
): CostFactors {
  const uploads = messages.flatMap((message) => message.files ?? []);
  const extraFileTokens = uploads.reduce((total, upload) => total + getExtraFileTokens(upload), 0);
  const calibratedTokens = estimatedPromptTokens * Math.max(1, calibration.getRatio(model.id));
  return {
    models: [model],
    promptTokens: calibratedTokens + extraFileTokens + TEMPLATE_TOKENS,
    maxTokens,
    search: webSearch && SEARCH_FACTORS[webSearch],
    generatesImages,
    imageCount: uploads.filter(({ kind }) => kind === "image").length,
  };
}
