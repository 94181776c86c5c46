import { CONTEXT_PARTS } from "@/protocol/context";
import type { ContextPreview } from "@/protocol/context-preview";
import { getShortModelName, getWindowTokens } from "@/protocol/models";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { ModelPreferenceStore } from "../catalog/model-preference-store";
import type { TokenCalibrator } from "../usage/token-calibrator";
import { compileContext } from "./compile-context";
import type { ContextLoader, ContextRequest } from "./context-loader";
import { buildContextNotes } from "./context-notes";
import { getUsableTokens } from "./context-plan";
import { findSizeError } from "./size-errors";
import type { CompiledContext } from "./types";

const MAX_SUGGESTED_MODELS = 3;

/** Compiles the context of a request and checks its size. A send and its preview share both steps. */
export class ContextService {
  constructor(
    private readonly deps: {
      contextLoader: ContextLoader;
      calibration: TokenCalibrator;
      catalog: ModelCatalog;
      modelPreferences: ModelPreferenceStore;
    },
  ) {}

  /** Returns the context with the notes for the answer. Throws an `AppError` if the request is too large. */
  compileToSend(request: ContextRequest): CompiledContext & { notes: string[] } {
    const { context, sizeError } = this.compileRequest(request);
    if (sizeError) throw sizeError;
    return { ...context, notes: buildContextNotes(context.report) };
  }

  preview(request: ContextRequest): ContextPreview {
    const { context, sizeError } = this.compileRequest(request);
    const modelId = request.selection.model.id;
    const calibrationRatio = this.deps.calibration.getRatio(modelId);
    const sizes = { ...context.report.sizes };
    for (const part of CONTEXT_PARTS) sizes[part] = Math.round(sizes[part] * calibrationRatio);
    return { ...context.report, sizes, modelId, error: sizeError?.details };
  }

  private compileRequest(request: ContextRequest) {
    const context = compileContext(this.deps.contextLoader.load(request));
    const sizeError = findSizeError(context, {
      ...request.selection,
      isMerge: request.mergedIds !== undefined,
      findLargerModels: (tokens) => this.findModelsWithCapacity(tokens),
    });
    return { context, sizeError };
  }

  /**
   * Returns models whose context window fits `tokens`: first those with stored preferences, then the cheapest paid
   * models. Free models rank last because they often retain prompts.
   */
  private findModelsWithCapacity(tokens: number) {
    const preferredModelIds = new Set(this.deps.modelPreferences.list().map(({ modelId }) => modelId));
    return this.deps.catalog
      .list()
      .filter(
        (model) => getUsableTokens(getWindowTokens(model), this.deps.calibration.getRatio(model.id)) > tokens + 1000,
      )
      .sort(
        (a, b) =>
          Number(preferredModelIds.has(b.id)) - Number(preferredModelIds.has(a.id)) ||
          (a.pricing?.prompt || 1) - (b.pricing?.prompt || 1),
      )
      .slice(0, MAX_SUGGESTED_MODELS)
      .map((model) => ({ id: model.id, name: getShortModelName(model) }));
  }
}
