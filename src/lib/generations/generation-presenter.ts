import type { Generation } from "@/protocol/generation";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { GenerationHeader, GenerationStore } from "../conversations/generation-store";
import { getEntryCost, getEntryTokens, type Ledger } from "../usage/ledger";
import type { LedgerEntry } from "../usage/tables";

/** Builds the API representation of generations from their rows, their ledger entries and the catalog. */
export class GenerationPresenter {
  constructor(private readonly deps: { generations: GenerationStore; ledger: Ledger; catalog: ModelCatalog }) {}

  /** Returns the generations `ids` by id. Omits the reasoning text, which the client fetches on demand. */
  getGenerations(ids: string[]): Map<string, Generation> {
    const rows = this.deps.generations.findManyWithoutReasoning(ids);
    const ledgerEntries = this.deps.ledger.findLatestEntries(rows.map(({ id, originId }) => originId ?? id));
    return new Map(rows.map((row) => [row.id, this.toGeneration(row, ledgerEntries.get(row.originId ?? row.id))]));
  }

  private toGeneration(row: GenerationHeader, ledgerEntry: LedgerEntry | undefined): Generation {
    const modelId = row.openrouterModelId;
    const servedModelId = ledgerEntry?.servedModelId ?? null;
    return {
      id: row.id,
      status: row.status,
      modelName: row.modelName,
      provider: row.provider,
      finishReason: row.finishReason,
      error: row.error,
      firstTokenMs: row.firstTokenMs,
      reasoningMs: row.reasoningMs,
      durationMs: row.durationMs,
      citations: row.citations,
      notes: row.notes,
      importedFrom: row.importedFrom,
      hasReasoning: row.hasReasoning,
      modelId,
      modelAvailable: this.deps.catalog.get(modelId) !== undefined,
      servedModelId,
      servedModelName: servedModelId && this.findSubstituteModelName(modelId, servedModelId),
      host: ledgerEntry?.host ?? null,
      tokens: getEntryTokens(ledgerEntry),
      cost: getEntryCost(ledgerEntry),
    };
  }

  private findSubstituteModelName(requestedId: string, servedId: string): string | null {
    const { catalog } = this.deps;
    if (servedId === requestedId) return null;
    const requestedModel = catalog.get(requestedId);
    const servedModel = catalog.findServedModel(servedId);
    const canonicalId = servedModel?.metadata.canonicalId;
    // The free variant of a model has the same `canonicalId` as the paid model.
    const isSameModel =
      servedModel === requestedModel ||
      (canonicalId !== undefined && canonicalId === requestedModel?.metadata.canonicalId);
    return servedModel && !isSameModel ? servedModel.name : null;
  }
}
