import { getBackendPolicy } from "@/protocol/backend-policy";
import type { ConversationOptions } from "@/protocol/context";
import { canGenerateImages, resolveEffort, getWindowTokens, type ModelDefinition } from "@/protocol/models";
import type { Alias } from "@/protocol/workspace";
import type { Config } from "../core/config";
import type { BackendRegistry } from "../gateway/backend-registry";
import type { GenerationRequest, Routing } from "../gateway/types";
import { isLocalModelId, toLocalModelId } from "../ollama/local-model-ids";
import { AppError } from "../core/errors";
import type { SettingsStore } from "../settings/settings-store";
import type { ModelCatalog } from "./model-catalog";
import type { ModelPreferenceStore } from "./model-preference-store";

export interface ModelSelection {
  model: ModelDefinition;
  windowTokens: number;
  /** Output token limit to request, unless the context window has fewer tokens remaining. */
  answerTokens: number;
  parameters: Pick<GenerationRequest, "effort" | "temperature" | "webSearch" | "generatesImages">;
  routing: Routing;
}

// Upstream checks the credit balance against `max_tokens`, so requesting a model's maximum can fail although credits
// remain.
const DEFAULT_MAX_OUTPUT_TOKENS = 16_384;
const DEFAULT_REASONING_MAX_OUTPUT_TOKENS = 32_768;

// Uses only `modelId`, because a local model is missing from the catalog while Ollama does not list it.
const allowsCloudModels = (modelId: string) => getBackendPolicy({ local: isLocalModelId(modelId) }).allowsCloudModels;

/** Selects the model, parameters and routing of every request. No other code chooses a model. */
export class ModelSelector {
  constructor(
    private readonly deps: {
      catalog: ModelCatalog;
      modelPreferences: ModelPreferenceStore;
      settings: SettingsStore;
      config: Config;
      backends: Pick<BackendRegistry, "assertConfigured">;
    },
  ) {}

  getDefaultModelId(): string | undefined {
    return this.deps.settings.current.defaultModelId ?? this.deps.config.defaultModelId;
  }

  /**
   * Returns the model that a new conversation starts with: the default model, or else the most recently used model that
   * does not generate images. A missing local model stays selected, so that a cloud model never replaces it implicitly.
   */
  findStartingModelId(recentModelIds: string[]): string | undefined {
    const { catalog } = this.deps;
    const isImageModel = (id: string) => {
      const model = catalog.get(id);
      return model !== undefined && canGenerateImages(model);
    };
    return [this.getDefaultModelId(), ...recentModelIds.filter((id) => !isImageModel(id))].find(
      (id) => id !== undefined && (!allowsCloudModels(id) || catalog.get(id) !== undefined),
    );
  }

  /** Selects `name`, or else the default model, for a request that has no conversation and no options. */
  async selectByName(name: string | undefined): Promise<ModelSelection> {
    await this.waitForModel(name);
    return this.select(name, null);
  }

  /**
   * If `name` is not in the catalog, syncs the Ollama models, which change without notification, and then waits for the
   * sync in progress, which may be incomplete just after startup.
   */
  async waitForModel(name = this.getDefaultModelId()): Promise<void> {
    const { catalog } = this.deps;
    if (name && !this.find(name)) await catalog.syncLocalModels();
    if (name && !this.find(name)) await catalog.waitForSync();
  }

  /**
   * Selects the model for titles and summaries: the `helperModelId` setting if it is usable, otherwise
   * `conversationModelId`, with the lowest supported reasoning effort. A conversation with a local model is never sent
   * to a cloud model, and a local `helperModelId` never falls back to a cloud model.
   */
  selectAuxiliaryModel(conversationModelId: string): ModelSelection {
    const { catalog, settings } = this.deps;
    const auxiliaryModelId = settings.current.helperModelId ?? "";
    const id =
      !allowsCloudModels(auxiliaryModelId) || (allowsCloudModels(conversationModelId) && catalog.get(auxiliaryModelId))
        ? auxiliaryModelId
        : conversationModelId;
    const selection = this.select(id, null, { effort: catalog.get(id)?.efforts?.[0] });
    return { ...selection, parameters: { ...selection.parameters, generatesImages: false } };
  }

  select(
    requestedModelId: string | undefined,
    conversationModelId: string | null | undefined,
    options: ConversationOptions & { webSearch?: boolean } = {},
  ): ModelSelection {
    const id = requestedModelId ?? conversationModelId ?? this.getDefaultModelId();
    if (!id) throw new AppError("MODEL_REQUIRED", "Pick a model first.", { remedy: "pick-model" });
    const model = this.find(id);
    if (!model) {
      throw new AppError(
        "MODEL_UNAVAILABLE",
        `${this.findAlias(id)?.modelId ?? id} is not in the catalog. Pick another model.`,
        {
          remedy: "pick-model",
        },
      );
    }
    if (options.webSearch && !getBackendPolicy(model).allowsWebSearch)
      throw new AppError(
        "INVALID_REQUEST",
        "A local model cannot search the web. Turn the search off, or pick another model.",
      );
    this.deps.backends.assertConfigured(model);
    const requestedMaxTokens =
      options.maxTokens ??
      (model.capabilities.reasoning ? DEFAULT_REASONING_MAX_OUTPUT_TOKENS : DEFAULT_MAX_OUTPUT_TOKENS);
    return {
      model,
      windowTokens: getWindowTokens(model),
      answerTokens: Math.min(requestedMaxTokens, model.maxOutputTokens ?? requestedMaxTokens),
      parameters: {
        effort: resolveEffort(model, options.effort),
        temperature: model.metadata.parameters?.includes("temperature") ? options.temperature : undefined,
        webSearch: options.webSearch ? (model.capabilities.tools ? "tool" : "once") : undefined,
        generatesImages: canGenerateImages(model),
      },
      routing: { dataCollection: this.deps.modelPreferences.get(model.id)?.allowDataCollection ? "allow" : "deny" },
    };
  }

  /** Finds a model by `name`, trying it as a model id, then as an alias, then as an Ollama model name. */
  find(name: string): ModelDefinition | undefined {
    const { catalog } = this.deps;
    return catalog.get(name) ?? catalog.get(this.findAlias(name)?.modelId ?? toLocalModelId(name));
  }

  /**
   * Finds the alias `name`. Also matches by model family, because Claude Code expands "haiku" to a name such as
   * "claude-haiku-5-5".
   */
  private findAlias(name: string): Alias | undefined {
    const { aliases } = this.deps.settings.current;
    const findByName = (aliasName: string | undefined) => aliases.find((alias) => alias.name === aliasName);
    return findByName(name.toLowerCase()) ?? findByName(/^claude-(?:[\d-]+-)?([a-z]+)/.exec(name)?.[1]);
  }
}
