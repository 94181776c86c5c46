import { create } from "zustand";
import type { Generation } from "@/protocol/generation";
import type { ModelDefinition } from "@/protocol/models";
import { fetchJson } from "../api/http-client";
import { useInitialData } from "./initial-data";

/** The model fields that a request needs. The generation of an existing answer also provides them. */
export type ModelReference = Pick<ModelDefinition, "id" | "name" | "provider">;

export interface ModelState {
  /** All models received from the server, by id. Contains only a few until `catalog` has loaded. */
  modelsById: Record<string, ModelDefinition>;
  catalog: ModelDefinition[] | null;
  syncedAt: number | null;
}

export const useModels = create<ModelState>(() => ({ modelsById: {}, catalog: null, syncedAt: null }));

const indexById = (models: ModelDefinition[]) => Object.fromEntries(models.map((model) => [model.id, model]));

export function cacheModels(models: ModelDefinition[]): void {
  useModels.setState(({ modelsById }) => ({ modelsById: { ...indexById(models), ...modelsById } }));
}

/** Returns the state of `useModels`. Until the catalog has loaded, it includes the server-rendered models. */
export function useModelState(): ModelState {
  const { workspace, page } = useInitialData();
  const state = useModels();
  if (state.catalog) return state;
  const initialModels = page?.model ? [...workspace.models, page.model] : workspace.models;
  return { ...state, modelsById: { ...indexById(initialModels), ...state.modelsById } };
}

export const useModel = (id: string | null | undefined): ModelDefinition | undefined =>
  useModelState().modelsById[id ?? ""];

let pendingCatalogRequest: Promise<void> | undefined;

export function loadCatalog(): Promise<void> {
  return (pendingCatalogRequest ??= fetchJson<{ models: ModelDefinition[]; syncedAt: number | null }>("/api/models")
    .then(({ models, syncedAt }) => useModels.setState({ catalog: models, modelsById: indexById(models), syncedAt }))
    .finally(() => (pendingCatalogRequest = undefined)));
}

/**
 * Returns whether the generation's model is available. Uses the catalog if it has loaded, and otherwise
 * `modelAvailable`, which dates from when the message was fetched.
 */
export function isModelAvailable(
  { modelId, modelAvailable }: Generation,
  { modelsById, catalog } = useModels.getState(),
): boolean {
  return catalog ? modelId in modelsById : modelAvailable;
}

/** Returns the model of `generation`, if it is available. */
export function findGenerationModel(
  generation: Generation | undefined,
  modelState: ModelState = useModels.getState(),
): ModelReference | undefined {
  if (!generation || !isModelAvailable(generation, modelState)) return undefined;
  return { id: generation.modelId, name: generation.modelName, provider: generation.provider ?? undefined };
}
