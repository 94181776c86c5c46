import { z } from "zod";
import { MAX_COMPARED_MODELS, MAX_COMPARED_ANSWERS, MAX_PROMPT_CHARACTERS } from "@/protocol/conversation";
import { sanitizeText } from "../db/sanitize-text";
import { attachmentsSchema } from "../files/schema";
import { timeZoneSchema, uuidSchema } from "../core/validation";
import {
  conversationOptionsSchema,
  modelIdSchema,
  optionChangesSchema,
  requestedModelSchema,
} from "../settings/schema";

// Allows 6 bytes per prompt character, the maximum length of a JSON escape sequence, plus 400,000 bytes for the rest of
// the body.
export const MAX_SEND_BYTES = MAX_PROMPT_CHARACTERS * 6 + 400_000;

const generationFields = {
  answerId: uuidSchema,
  model: requestedModelSchema,
  /** Applies to this request only. The default is the conversation's `options.webSearch`. */
  webSearch: z.boolean().optional(),
  options: conversationOptionsSchema.optional(),
  optionChanges: optionChangesSchema.optional(),
  /** The time zone of the date in the system prompt. */
  timeZone: timeZoneSchema.optional(),
};
/** The id of a compared answer that the new answer replaces in the open comparison. */
const replacedAnswerIdSchema = uuidSchema.optional();

const promptFieldsSchema = z.object({
  conversationId: uuidSchema,
  messageId: uuidSchema,
  parentId: uuidSchema.nullable(),
  text: z.string().max(MAX_PROMPT_CHARACTERS, "must be at most 2,000,000 characters").transform(sanitizeText),
  files: attachmentsSchema.default([]),
  webSearch: generationFields.webSearch,
  options: generationFields.options,
  optionChanges: generationFields.optionChanges,
  timeZone: generationFields.timeZone,
  // `projectId` and `temporary` apply only if this message creates the conversation.
  projectId: uuidSchema.optional(),
  temporary: z.boolean().optional(),
});
const promptSchema = promptFieldsSchema.refine(({ text, files }) => /\S/.test(text) || files.length > 0, {
  path: ["text"],
  error: "must not be empty",
});

const hasUniqueIds = (ids: string[]) => new Set(ids).size === ids.length;
export const comparedAnswerIdsSchema = z
  .array(uuidSchema)
  .min(2)
  .max(MAX_COMPARED_ANSWERS)
  .refine(hasUniqueIds, "must differ");

/** A client-generated `answerId` lets the client cancel the generation before it receives a response. */
export const sendSchema = promptSchema.safeExtend({ answerId: uuidSchema.optional(), model: requestedModelSchema });
export const compareSchema = promptSchema.safeExtend({
  answers: z
    .array(z.object({ answerId: uuidSchema, model: modelIdSchema }))
    .min(2)
    .max(MAX_COMPARED_MODELS)
    .refine(
      (answers) => hasUniqueIds(answers.map(({ answerId }) => answerId)),
      "must each have an answerId of their own",
    ),
});
/**
 * The fields of a send request without `messageId` and `answerId`. `parentId` defaults to the leaf of the active
 * branch.
 */
export const previewSchema = promptFieldsSchema
  .omit({ messageId: true, webSearch: true, temporary: true })
  .partial({ conversationId: true, parentId: true, text: true })
  .extend({ model: requestedModelSchema });
export const regenerateSchema = z.object({
  promptId: uuidSchema,
  replaces: replacedAnswerIdSchema,
  ...generationFields,
});
/** `messageId` is the truncated answer to continue. */
export const continueSchema = z.object({
  messageId: uuidSchema,
  replaces: replacedAnswerIdSchema,
  ...generationFields,
});
export const mergeSchema = z.object({ messageIds: comparedAnswerIdsSchema, ...generationFields });

export type PromptRequest = z.infer<typeof promptSchema>;
export type PreviewRequest = z.infer<typeof previewSchema>;
export type SendRequest = z.infer<typeof sendSchema>;
export type CompareRequest = z.infer<typeof compareSchema>;
export type RegenerateRequest = z.infer<typeof regenerateSchema>;
export type ContinueRequest = z.infer<typeof continueSchema>;
export type MergeRequest = z.infer<typeof mergeSchema>;
