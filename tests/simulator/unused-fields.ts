// Fields that OpenRouter's schemas require in a response, and whose values the simulator does not model.

const createNullFields = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, null]));

export const UNUSED_MODEL_FIELDS = {
  ...createNullFields("default_parameters per_request_limits supported_voices"),
  endpoints: [],
};

export const UNUSED_KEY_FIELDS = {
  ...createNullFields("creator_user_id data_policy effective_budget organization_id workspace_id"),
  allowed_data_regions: ["global"],
  budgets: [],
  free_model_daily_requests: { limit: 1000, remaining: 1000, used: 0 },
  include_byok_in_limit: false,
  is_free_tier: false,
  is_provisioning_key: false,
  rate_limit: { interval: "10s", note: "Deprecated.", requests: -1 },
};

export const UNUSED_GENERATION_FIELDS = {
  ...createNullFields("app_id cache_discount cancelled external_user finish_reason generation_time http_referer"),
  ...createNullFields("latency moderation_latency native_finish_reason native_tokens_completion_images num_fetches"),
  ...createNullFields("num_input_audio_prompt num_media_completion num_media_prompt num_search_results preset_id"),
  ...createNullFields("provider_responses router service_tier streamed upstream_id user_agent web_search_engine"),
  api_type: "completions",
  data_region: "global",
  origin: "",
  workspace_id: null,
};

export const UNUSED_MESSAGE_FIELDS = createNullFields("container stop_details stop_sequence");

export const UNUSED_MESSAGE_USAGE_FIELDS = {
  ...createNullFields("cache_creation cache_creation_input_tokens cache_read_input_tokens inference_geo"),
  ...createNullFields("output_tokens_details server_tool_use service_tier"),
};

export const UNUSED_RESPONSE_FIELDS = {
  ...createNullFields("completed_at error frequency_penalty incomplete_details instructions metadata"),
  ...createNullFields("presence_penalty temperature top_p"),
  parallel_tool_calls: true,
  tool_choice: "auto",
  tools: [],
};
