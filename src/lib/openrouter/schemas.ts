import { z } from "zod";

/**
 * Makes `schema` optional and maps an invalid value to undefined, because OpenRouter adds fields and changes types
 * without notice.
 */
const createLenientSchema = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const createLenientListSchema = <Schema extends z.ZodType>(itemSchema: Schema) =>
  createLenientSchema(
    z.array(createLenientSchema(itemSchema)).transform((items) => items.filter((item) => item !== undefined)),
  );

const optionalString = createLenientSchema(z.string());
const optionalCount = createLenientSchema(z.number().nonnegative().transform(Math.round));
const optionalUsd = createLenientSchema(z.number().nonnegative());
const optionalBoolean = createLenientSchema(z.boolean());
// The price "-1" means a variable price, and parses as undefined.
const optionalPrice = createLenientSchema(
  z.union([z.number(), z.string().trim().min(1).transform(Number)]).pipe(z.number().nonnegative()),
);

const pricesSchema = z.object({
  prompt: optionalPrice,
  completion: optionalPrice,
  image: optionalPrice,
  request: optionalPrice,
  input_cache_read: optionalPrice,
  input_cache_write: optionalPrice,
  input_cache_write_1h: optionalPrice,
  internal_reasoning: optionalPrice,
  image_output: optionalPrice,
  web_search: optionalPrice,
});
export type WirePrices = z.infer<typeof pricesSchema>;

const pricingSchema = pricesSchema.extend({
  overrides: createLenientListSchema(
    pricesSchema.extend({
      min_prompt_tokens: optionalCount,
      utc_start: optionalCount,
      utc_end: optionalCount,
      utc_days: createLenientListSchema(z.string()),
    }),
  ),
});
export type WirePricing = z.infer<typeof pricingSchema>;

const modelSchema = z.object({
  id: z.string().min(1),
  canonical_slug: optionalString,
  name: optionalString,
  created: optionalCount,
  description: optionalString,
  context_length: optionalCount,
  top_provider: createLenientSchema(z.object({ context_length: optionalCount, max_completion_tokens: optionalCount })),
  architecture: createLenientSchema(
    z.object({
      modality: optionalString,
      tokenizer: optionalString,
      input_modalities: createLenientListSchema(z.string()),
      output_modalities: createLenientListSchema(z.string()),
    }),
  ),
  pricing: createLenientSchema(pricingSchema),
  supported_parameters: createLenientListSchema(z.string()),
  reasoning: createLenientSchema(
    z.object({ mandatory: optionalBoolean, supported_efforts: createLenientSchema(z.array(z.string()).nullable()) }),
  ),
  expiration_date: optionalString,
});
export type WireModel = z.infer<typeof modelSchema>;

export const catalogSchema = z.object({ data: createLenientListSchema(modelSchema) });

const errorSchema = z.object({
  code: createLenientSchema(z.union([z.number(), z.string()])),
  message: optionalString,
  error_type: optionalString,
  http_status: optionalCount,
  availability: createLenientSchema(
    z.object({ code: optionalString, retryable: optionalBoolean, retry_after: createLenientSchema(z.number()) }),
  ),
  metadata: createLenientSchema(
    z.object({
      error_type: optionalString,
      raw: optionalString,
      reason: optionalString,
      reasons: createLenientListSchema(z.unknown()),
      patterns: createLenientListSchema(z.unknown()),
      missing_attestation_types: createLenientListSchema(z.string()),
      provider_name: optionalString,
      is_byok: optionalBoolean,
    }),
  ),
});
export type WireError = z.infer<typeof errorSchema>;

// An error value of an unexpected shape parses as an empty error, so that the response still counts as failed.
const lenientErrorSchema = z
  .union([errorSchema, z.string().transform((message) => errorSchema.parse({ message }))])
  .nullish()
  .catch(() => errorSchema.parse({}));

const usageSchema = z.object({
  prompt_tokens: optionalCount,
  completion_tokens: optionalCount,
  total_tokens: optionalCount,
  server_tool_use_details: createLenientSchema(z.object({ web_search_requests: optionalCount })),
  prompt_tokens_details: createLenientSchema(
    z.object({ cached_tokens: optionalCount, cache_write_tokens: optionalCount }),
  ),
  completion_tokens_details: createLenientSchema(z.object({ reasoning_tokens: optionalCount })),
  cost: optionalUsd,
  is_byok: optionalBoolean,
  cost_details: createLenientSchema(z.object({ upstream_inference_cost: optionalUsd })),
});
export type WireUsage = z.infer<typeof usageSchema>;

// Mistral's reasoning models send `content` as a list of parts, in which a thinking part contains a nested list.
const textPartsSchema = createLenientListSchema(
  z.union([z.string(), z.object({ text: z.string() }).transform((part) => part.text)]),
);
const contentPartSchema = z.union([
  z.string().transform((value) => ({ type: "text", text: value, thinking: undefined })),
  z.object({
    type: optionalString,
    text: optionalString,
    thinking: z.union([z.string(), textPartsSchema.transform((parts) => parts?.join(""))]),
  }),
]);

const deltaSchema = z.object({
  content: z.union([z.string(), createLenientListSchema(contentPartSchema)]),
  refusal: optionalString,
  reasoning: optionalString,
  reasoning_details: createLenientListSchema(z.object({ text: optionalString, summary: optionalString })),
  tool_calls: createLenientListSchema(
    z.object({
      index: optionalCount,
      id: optionalString,
      function: createLenientSchema(z.object({ name: optionalString, arguments: optionalString })),
    }),
  ),
  annotations: createLenientListSchema(
    z.object({
      url_citation: createLenientSchema(z.object({ url: z.string(), title: optionalString })),
      file: createLenientSchema(
        z.object({ name: z.string(), content: createLenientListSchema(z.object({ text: optionalString })) }),
      ),
    }),
  ),
  images: createLenientListSchema(z.object({ image_url: z.object({ url: z.string() }) })),
});
export type WireDelta = z.infer<typeof deltaSchema>;

/** One SSE event, or a complete response body, since upstream can respond to a streaming request with plain JSON. */
export const chunkSchema = z.object({
  id: optionalString,
  model: optionalString,
  provider: optionalString,
  error: lenientErrorSchema,
  usage: createLenientSchema(usageSchema),
  choices: createLenientListSchema(
    z.object({
      delta: createLenientSchema(deltaSchema),
      message: createLenientSchema(deltaSchema),
      finish_reason: optionalString,
      error: lenientErrorSchema,
    }),
  ),
});
export type WireChunk = z.infer<typeof chunkSchema>;

export const generationCostSchema = z.object({
  data: z.object({
    total_cost: z.number().nonnegative(),
    upstream_inference_cost: optionalUsd,
    is_byok: optionalBoolean,
    provider_name: optionalString,
    native_tokens_prompt: optionalCount,
    native_tokens_completion: optionalCount,
    native_tokens_reasoning: optionalCount,
    native_tokens_cached: optionalCount,
  }),
});
export type WireGenerationCost = z.infer<typeof generationCostSchema>["data"];

export const keySchema = z.object({
  data: z.object({
    is_management_key: optionalBoolean,
    limit: optionalUsd,
    limit_remaining: createLenientSchema(z.number()),
    limit_reset: optionalString,
    usage: optionalUsd,
    usage_daily: optionalUsd,
    usage_monthly: optionalUsd,
    byok_usage: optionalUsd,
    byok_usage_daily: optionalUsd,
    byok_usage_monthly: optionalUsd,
  }),
});

/**
 * Parses `body` with `schema`. Returns undefined if it is not JSON, such as a CDN's error page, or fails validation.
 */
export function parseBody<Schema extends z.ZodType>(schema: Schema, body: string): z.infer<Schema> | undefined {
  try {
    return schema.safeParse(JSON.parse(body)).data;
  } catch {
    return undefined;
  }
}
