// Maps the records of export format version 1 to rows.
import { isRunning } from "@/protocol/generation";
import type { ConversationRow, GenerationRow } from "../conversations/tables";
import type { ConvertedFile } from "../files/convert";
import type { LedgerEntry } from "../usage/tables";
import type { ExportedFile, ExportedGeneration, ExportedLedgerEntry, IncomingConversation } from "./export-format";

export const toFileMetadata = (record: ExportedFile): ConvertedFile => ({
  kind: record.kind,
  mediaType: record.mediaType,
  tokens: record.tokens,
  parsed: record.parsed,
  width: record.width ?? undefined,
  height: record.height ?? undefined,
  text: record.text ?? undefined,
});

/** Omits `projectId`, which the caller sets only if the project exists. */
export const toConversationFields = (
  record: IncomingConversation,
): Partial<Omit<ConversationRow, "seq" | "id" | "revision">> => ({
  title: record.title,
  isTitleFinal: record.titled,
  titlePromptId: record.titlePromptId,
  options: record.options,
  leafId: record.leafId,
  modelId: record.modelId,
  modelName: record.modelName,
  pinned: record.pinned,
  archived: record.archived,
  createdAt: record.createdAt,
  updatedAt: record.updatedAt,
  importedFrom: record.importedFrom,
  comparedAnswerIds: record.comparing,
  unread: record.unread,
});

/** Converts `record` to a `GenerationRow`. A generation that was running at export time gets the status "cancelled". */
export const toGenerationRow = (record: ExportedGeneration, id: string, conversationId: string): GenerationRow => ({
  id,
  conversationId,
  originId: record.originId,
  status: isRunning(record.status) ? "cancelled" : record.status,
  openrouterModelId: record.openrouterModelId,
  modelName: record.modelName,
  provider: record.provider,
  finishReason: record.finishReason,
  error: record.error,
  createdAt: record.createdAt,
  firstTokenMs: record.firstTokenMs,
  reasoningMs: record.reasoningMs,
  durationMs: record.durationMs,
  citations: record.citations,
  notes: record.notes,
  mergedIds: record.mergedIds ?? null,
  reasoning: record.reasoning,
  importedFrom: record.importedFrom,
});

/**
 * Converts `record` to a ledger row. A request that was in flight at export time is marked as ended, and its cost
 * reconciliation is scheduled if it has an `upstreamId`.
 */
export function toLedgerRow(record: ExportedLedgerEntry): Omit<LedgerEntry, "id"> {
  const row: Omit<LedgerEntry, "id"> = {
    generationId: record.generationId,
    conversationId: record.conversationId,
    purpose: record.purpose,
    source: record.source,
    project: record.project,
    budget: record.budget,
    modelId: record.modelId,
    modelName: record.modelName,
    provider: record.provider,
    upstreamId: record.upstreamId,
    servedModelId: record.servedModelId,
    host: record.host,
    promptTokens: record.promptTokens,
    completionTokens: record.completionTokens,
    reasoningTokens: record.reasoningTokens,
    cachedTokens: record.cachedTokens,
    cacheWriteTokens: record.cacheWriteTokens,
    totalTokens: record.totalTokens,
    webSearches: record.webSearches,
    estimatedCostUsd: record.estimatedCostUsd,
    reportedCostUsd: record.reportedCostUsd,
    cacheSavingsUsd: record.cacheSavingsUsd,
    worstCaseUsd: record.worstCaseUsd,
    estimatedPromptTokens: record.estimatedPromptTokens,
    notBilled: record.refused,
    createdAt: record.createdAt,
    endedAt: record.endedAt,
    nextLookupAt: record.settleAt,
    lookupCount: record.settleAttempts,
  };
  return row.endedAt ? row : { ...row, endedAt: row.createdAt, nextLookupAt: row.upstreamId ? Date.now() : null };
}
