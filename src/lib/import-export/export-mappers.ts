// Maps rows to the records of export format version 1. A key that `export-format.ts` does not declare is written but
// ignored on import.
import type { ModelPreferences } from "@/protocol/models";
import type { Project } from "@/protocol/projects";
import type { ConversationRow, GenerationRow, MessageRow, SummaryRow } from "../conversations/tables";
import type { ContextFile } from "../files/file-store";
import type { FileRow } from "../files/tables";
import type { LedgerEntry } from "../usage/tables";
import {
  EXPORT_FORMAT,
  type ExportedConversation,
  type ExportedFile,
  type ExportedGeneration,
  type ExportedLedgerEntry,
  type ExportedMessage,
} from "./export-format";

export const toExportedFile = (row: FileRow, name: string): ExportedFile => ({
  name,
  id: row.id,
  kind: row.kind,
  mediaType: row.mediaType,
  tokens: row.tokens,
  width: row.width,
  height: row.height,
  parsed: row.parsed,
  text: row.text,
});

const toExportedGeneration = (row: GenerationRow): ExportedGeneration & { id: string; conversationId: string } => ({
  id: row.id,
  conversationId: row.conversationId,
  originId: row.originId,
  status: row.status,
  openrouterModelId: row.openrouterModelId,
  modelName: row.modelName,
  provider: row.provider,
  finishReason: row.finishReason,
  error: row.error,
  createdAt: row.createdAt,
  firstTokenMs: row.firstTokenMs,
  reasoningMs: row.reasoningMs,
  durationMs: row.durationMs,
  citations: row.citations,
  notes: row.notes,
  mergedIds: row.mergedIds,
  reasoning: row.reasoning,
  importedFrom: row.importedFrom,
});

export const toExportedMessage = (
  row: MessageRow,
  files: ExportedFile[],
  generation: GenerationRow | null,
  summary: SummaryRow | null,
): ExportedMessage => ({
  id: row.id,
  parentId: row.parentId,
  role: row.role,
  text: row.text,
  createdAt: row.createdAt,
  chosenAt: row.selectedAt,
  pinned: row.pinned,
  files,
  generation: generation ? toExportedGeneration(generation) : undefined,
  summary: summary ? { modelName: summary.modelName, text: summary.text } : undefined,
});

export const toExportedConversation = (
  row: ConversationRow,
  messages: ExportedMessage[],
): ExportedConversation & { temporary: boolean } => ({
  ...EXPORT_FORMAT,
  id: row.id,
  title: row.title,
  titled: row.isTitleFinal,
  titlePromptId: row.titlePromptId,
  options: row.options,
  leafId: row.leafId,
  modelId: row.modelId,
  modelName: row.modelName,
  pinned: row.pinned,
  archived: row.archived,
  createdAt: row.createdAt,
  updatedAt: row.updatedAt,
  importedFrom: row.importedFrom,
  comparing: row.comparedAnswerIds,
  projectId: row.projectId,
  temporary: row.temporary,
  unread: row.unread,
  messages,
});

export const toExportedLedgerEntry = (row: LedgerEntry): ExportedLedgerEntry & { id: number } => ({
  id: row.id,
  generationId: row.generationId,
  conversationId: row.conversationId,
  purpose: row.purpose,
  source: row.source,
  project: row.project,
  budget: row.budget,
  modelId: row.modelId,
  modelName: row.modelName,
  provider: row.provider,
  upstreamId: row.upstreamId,
  servedModelId: row.servedModelId,
  host: row.host,
  promptTokens: row.promptTokens,
  completionTokens: row.completionTokens,
  reasoningTokens: row.reasoningTokens,
  cachedTokens: row.cachedTokens,
  cacheWriteTokens: row.cacheWriteTokens,
  totalTokens: row.totalTokens,
  webSearches: row.webSearches,
  estimatedCostUsd: row.estimatedCostUsd,
  reportedCostUsd: row.reportedCostUsd,
  cacheSavingsUsd: row.cacheSavingsUsd,
  worstCaseUsd: row.worstCaseUsd,
  estimatedPromptTokens: row.estimatedPromptTokens,
  refused: row.notBilled,
  createdAt: row.createdAt,
  endedAt: row.endedAt,
  settleAt: row.nextLookupAt,
  settleAttempts: row.lookupCount,
});

export const toExportedProjectFile = (row: FileRow, { name, exclusionReason }: ContextFile) => ({
  ...toExportedFile(row, name),
  bytes: row.bytes,
  createdAt: row.createdAt,
  heldUntil: row.retainUntil,
  holds: row.untrackedLeaseCount,
  passing: row.temporary,
  obstacle: exclusionReason,
});

export const toExportedProject = (project: Project, files: ExportedFile[]) => ({
  id: project.id,
  name: project.name,
  modelId: project.modelId,
  createdAt: project.createdAt,
  instructions: project.instructions,
  files,
});

export const toExportedModelPreferences = (preferences: ModelPreferences) => ({
  modelId: preferences.modelId,
  favorite: preferences.favorite,
  pinned: preferences.pinned,
  allowDataCollection: preferences.allowDataCollection,
  lastUsedAt: preferences.lastUsedAt,
});
