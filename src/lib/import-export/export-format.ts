// Schemas of this app's export format. Exports from other products are converted to the same types before they are
// stored.
import { z } from "zod";
import { MAX_TITLE_CHARACTERS } from "@/protocol/conversation";
import { GENERATION_STATUSES } from "@/protocol/generation";
import type { ErrorDetails } from "@/protocol/errors";
import { IMPORT_SOURCES } from "@/protocol/import-export";
import { sanitizeText } from "../db/sanitize-text";
import { IMAGE_MEDIA_TYPES } from "../files/generated-image";
import { fileIdSchema, fileNameSchema } from "../files/schema";
import { uuidSchema } from "../core/validation";
import { AppError } from "../core/errors";
import { conversationOptionsSchema, modelIdSchema, nameSchema, settingsSchema } from "../settings/schema";
import { PURPOSES } from "../usage/tables";

export const EXPORT_FORMAT = { format: "spchat", version: 1 } as const;
export const ARCHIVE_ENTRY_NAMES = {
  missingFiles: "missing-files.txt",
  manifest: "spchat.json",
  conversations: "conversations.json",
  ledger: "ledger.json",
  projects: "projects.json",
};

/** The largest timestamp that a `Date` can represent. */
export const MAX_TIMESTAMP_MS = 8.64e15;
const timestampSchema = z.int().min(0).max(MAX_TIMESTAMP_MS);
const textSchema = z.string().transform(sanitizeText);
const nullableTextSchema = textSchema.nullable();
const nullableNumberSchema = z.number().nullable();
const importSourceSchema = z.enum(IMPORT_SOURCES).nullable();

export function assertSupportedFormatVersion(value: unknown): void {
  if (z.object({ version: z.number().gt(EXPORT_FORMAT.version) }).safeParse(value).success)
    throw new AppError("CONFLICT", "It comes from a newer release. Upgrade the app, then import it again.");
}

const fileSchema = z
  .object({
    id: fileIdSchema,
    name: fileNameSchema,
    kind: z.enum(["image", "pdf", "text"]),
    mediaType: z.string().regex(/^[\w.+-]+\/[\w.+-]+$/),
    tokens: z.int().min(0),
    width: nullableNumberSchema,
    height: nullableNumberSchema,
    parsed: z.boolean(),
    text: nullableTextSchema,
  })
  .refine(
    ({ kind, mediaType }) => kind !== "image" || IMAGE_MEDIA_TYPES.some((type) => type === mediaType),
    "is not an image",
  );

const isErrorDetails = (value: unknown) => z.object({ code: z.string(), message: z.string() }).safeParse(value).success;

const generationSchema = z.object({
  originId: uuidSchema.nullable(),
  status: z.enum(GENERATION_STATUSES),
  openrouterModelId: textSchema,
  modelName: textSchema,
  provider: nullableTextSchema,
  finishReason: z.enum(["stop", "length", "tool_calls"]).nullable(),
  error: z.custom<ErrorDetails>(isErrorDetails).nullable(),
  createdAt: timestampSchema,
  firstTokenMs: nullableNumberSchema,
  reasoningMs: nullableNumberSchema,
  durationMs: nullableNumberSchema,
  citations: z.array(z.object({ url: z.string(), title: z.string() })),
  notes: z.array(z.string()),
  mergedIds: z.array(uuidSchema).nullable().optional(),
  reasoning: textSchema,
  importedFrom: importSourceSchema,
});

export const ledgerEntrySchema = z.object({
  generationId: uuidSchema,
  conversationId: uuidSchema,
  purpose: z.enum(PURPOSES),
  source: nullableTextSchema,
  project: nullableTextSchema,
  budget: nullableTextSchema,
  modelId: textSchema,
  modelName: textSchema,
  provider: nullableTextSchema,
  upstreamId: nullableTextSchema,
  servedModelId: nullableTextSchema,
  host: nullableTextSchema,
  promptTokens: nullableNumberSchema,
  completionTokens: nullableNumberSchema,
  reasoningTokens: nullableNumberSchema,
  cachedTokens: nullableNumberSchema,
  cacheWriteTokens: nullableNumberSchema,
  totalTokens: nullableNumberSchema,
  webSearches: nullableNumberSchema,
  estimatedCostUsd: nullableNumberSchema,
  reportedCostUsd: nullableNumberSchema,
  cacheSavingsUsd: nullableNumberSchema,
  worstCaseUsd: nullableNumberSchema,
  estimatedPromptTokens: nullableNumberSchema,
  refused: z.boolean(),
  createdAt: timestampSchema,
  endedAt: timestampSchema.nullable(),
  settleAt: timestampSchema.nullable(),
  settleAttempts: z.int(),
});

const messageSchema = z.object({
  id: uuidSchema,
  parentId: uuidSchema.nullable(),
  role: z.enum(["user", "assistant"]),
  text: textSchema,
  createdAt: timestampSchema,
  chosenAt: timestampSchema,
  pinned: z.boolean(),
  files: z.array(fileSchema).default([]),
  generation: generationSchema.optional(),
  summary: z.object({ modelName: textSchema, text: textSchema }).optional(),
});

export const conversationSchema = z.object({
  id: uuidSchema,
  title: z.string().max(MAX_TITLE_CHARACTERS).transform(sanitizeText),
  titled: z.boolean(),
  titlePromptId: uuidSchema.nullable().optional(),
  options: conversationOptionsSchema,
  leafId: uuidSchema.nullable(),
  modelId: nullableTextSchema,
  modelName: nullableTextSchema,
  pinned: z.boolean(),
  archived: z.boolean(),
  createdAt: timestampSchema,
  updatedAt: timestampSchema,
  importedFrom: importSourceSchema,
  projectId: uuidSchema.nullable().optional(),
  comparing: z.array(uuidSchema).nullable().optional(),
  unread: z.boolean().optional(),
  /** Ordered so that each message follows its parent. */
  messages: z.array(messageSchema),
  /** A large conversation is split into several items. True on every item except the last. */
  continues: z.boolean().optional(),
  /** Present only in a single-conversation export. */
  ledger: z.array(ledgerEntrySchema).optional(),
});

export const projectSchema = z.object({
  id: uuidSchema,
  name: nameSchema,
  modelId: modelIdSchema.nullable(),
  instructions: textSchema,
  createdAt: timestampSchema.optional(),
  files: z.array(fileSchema),
});

export const manifestSchema = z.object({
  settings: z.object(settingsSchema.shape).partial(),
  marks: z.array(
    z.object({
      modelId: modelIdSchema,
      favorite: z.boolean(),
      pinned: z.boolean(),
      lastUsedAt: timestampSchema.nullable(),
    }),
  ),
});

export type ExportedFile = z.infer<typeof fileSchema>;
export type ExportedConversation = z.infer<typeof conversationSchema>;
export type ExportedMessage = ExportedConversation["messages"][number];
export type ExportedGeneration = z.infer<typeof generationSchema>;
export type ExportedLedgerEntry = z.infer<typeof ledgerEntrySchema>;

/**
 * A file referenced by another product's export, either by `assetId` (the prefix of its archive entry's name) or inline
 * as `extractedText`.
 */
export interface ExternalFile {
  name: string;
  assetId?: string;
  extractedText?: string;
}

export type IncomingFile = ExportedFile | ExternalFile;
export type IncomingMessage = Omit<ExportedMessage, "files"> & { files: IncomingFile[] };
export type IncomingConversation = Omit<ExportedConversation, "messages"> & { messages: IncomingMessage[] };
