import { z } from "zod";
import type { OptionChanges } from "@/protocol/options";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { MAX_CAP_USD } from "@/protocol/usage";
import { MAX_INSTRUCTION_CHARACTERS, MAX_NOTE_CHARACTERS, MAX_SAVED_LIST_ITEMS } from "@/protocol/workspace";
import { sanitizeText } from "../db/sanitize-text";
import { timeZoneSchema } from "../core/validation";

export const modelIdSchema = z.string().min(1).max(300);

export const nameSchema = z.string().trim().min(1).max(MAX_NAME_CHARACTERS).transform(sanitizeText);
export const instructionsSchema = z.string().max(MAX_INSTRUCTION_CHARACTERS).transform(sanitizeText);
export const capSchema = z.number().min(0).max(MAX_CAP_USD).nullable();

const modelOptionFields = {
  instructions: instructionsSchema,
  effort: z.string().max(20),
  temperature: z.number().min(0).max(2),
  maxTokens: z.int().min(16).max(1_000_000),
};
const optionFields = {
  ...modelOptionFields,
  webSearch: z.boolean(),
  preset: nameSchema,
  ownOptions: z.strictObject(modelOptionFields).partial(),
  ownInstructions: instructionsSchema,
};

export const conversationOptionsSchema = z.strictObject(optionFields).partial();
export const optionChangesSchema: z.ZodType<OptionChanges> = z
  .strictObject(Object.fromEntries(Object.entries(optionFields).map(([key, schema]) => [key, schema.nullable()])))
  .partial();

export const settingsSchema = z.strictObject({
  defaultModelId: modelIdSchema.nullable(),
  instructions: instructionsSchema,
  memory: z
    .array(z.object({ id: z.guid(), text: z.string().min(1).max(MAX_NOTE_CHARACTERS).transform(sanitizeText) }))
    .max(MAX_SAVED_LIST_ITEMS),
  presets: z
    .array(z.object({ id: z.guid(), name: nameSchema, modelId: modelIdSchema, options: conversationOptionsSchema }))
    .max(MAX_SAVED_LIST_ITEMS),
  prompts: z.array(z.object({ id: z.guid(), name: nameSchema, text: instructionsSchema })).max(MAX_SAVED_LIST_ITEMS),
  aliases: z
    .array(
      z.object({
        id: z.guid(),
        name: nameSchema.pipe(
          z
            .string()
            .toLowerCase()
            .regex(/^[^\s/]+$/, "must be one word, without a slash"),
        ),
        modelId: modelIdSchema,
      }),
    )
    .max(MAX_SAVED_LIST_ITEMS)
    .refine(
      (aliases) => new Set(aliases.map(({ name }) => name)).size === aliases.length,
      "must each have a name of their own",
    ),
  historyCapTokens: z.int().min(1000).max(10_000_000),
  fileCapTokens: z.int().min(1000).max(10_000_000),
  autoTitles: z.boolean(),
  autoSummaries: z.boolean(),
  helperModelId: modelIdSchema.nullable(),
  dailyCapUsd: capSchema,
  monthlyCapUsd: capSchema,
  timeZone: timeZoneSchema.nullable(),
});

/** Maps an absent or null model id to undefined, which selects the conversation's model or the default model. */
export const requestedModelSchema = modelIdSchema.nullish().transform((id) => id ?? undefined);
