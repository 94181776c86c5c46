const buildErrorResponse = (status, message, extraFields = {}) => ({
  status,
  body: { error: { code: status, message, ...extraFields }, user_id: "user_simulated" },
});
const createAvailabilityError = (status, message, type, details) => ({
  status,
  body: { error: { message, error_type: type, http_status: status, availability: details } },
});

/** HTTP error responses that reject a request before anything is billed. */
export const HTTP_ERROR_RESPONSES = {
  "bad-key": buildErrorResponse(401, "User not found."),
  "no-credits": buildErrorResponse(402, "Insufficient credits."),
  "in-flight": buildErrorResponse(402, "Credits are held by requests in flight.", {
    metadata: { reason: "in_flight_budget_exhausted" },
  }),
  "key-limit": buildErrorResponse(403, "Key limit exceeded (monthly limit)."),
  moderation: buildErrorResponse(403, "Flagged.", {
    metadata: { reasons: ["violence"], flagged_input: "the flagged words" },
  }),
  "data-policy": buildErrorResponse(404, "No endpoints found matching your data policy."),
  "batch-only": buildErrorResponse(404, "It is only available through the Batch API."),
  "image-input": buildErrorResponse(404, "No endpoints found that support image input"),
  retired: createAvailabilityError(404, "Retired.", "not_found", { code: "model_deprecated", retryable: false }),
  timeout: buildErrorResponse(408, "Request timed out."),
  "too-large": buildErrorResponse(413, "Request body is too large."),
  "rate-limit": buildErrorResponse(429, "Provider returned error", {
    metadata: { raw: "It is temporarily rate-limited upstream.", provider_name: "SimCloud" },
  }),
  "free-daily": buildErrorResponse(429, "Rate limit exceeded: free-models-per-day"),
  "host-error": buildErrorResponse(400, "Provider returned error", {
    metadata: {
      raw: '{"message":"messages: roles must alternate","account":"acct_private"}',
      provider_name: "SimCloud",
    },
  }),
  overloaded: createAvailabilityError(503, "Overloaded.", "provider_overloaded", {
    code: "temporarily_unavailable",
    retryable: true,
    retry_after: 1,
  }),
  "cdn-502": { status: 502, body: "<html><body>Bad gateway</body></html>" },
  "cdn-524": { status: 524, body: "<html><body>A timeout occurred</body></html>" },
};

export const createErrorResponse = buildErrorResponse;

const HOST_ERROR = { code: 502, message: "The host hung up." };

/** Failures that occur after status 200 and the response text. `isBilled` follows OpenRouter's billing rules. */
export const STREAM_FAILURES = {
  "error-chunk": {
    isBilled: false,
    endStream: (writer) => writer.sendChunk({}, "error", { error: { ...HOST_ERROR, code: "server_error" } }),
  },
  "error-without-choices": {
    isBilled: false,
    endStream: (writer) => writer.sendEvent({ ...writer.commonFields, choices: [], error: HOST_ERROR }),
  },
  "bare-error": { isBilled: false, endStream: (writer) => writer.sendEvent({ error: HOST_ERROR }) },
  "error-after-length": {
    isBilled: true,
    endStream: (writer) => {
      writer.sendChunk({}, "length");
      writer.sendChunk({}, null, { error: HOST_ERROR, usage: writer.computeStreamUsage() });
      return writer.sendDone();
    },
  },
  "finish-error": {
    isBilled: false,
    endStream: (writer) => {
      writer.sendChunk({}, "error");
      return writer.sendDone();
    },
  },
  "early-end": { isBilled: true, endStream: () => {} },
  "socket-reset": { isBilled: true, endStream: (writer) => writer.resetConnection() },
  "content-filter": {
    isBilled: true,
    endStream: (writer) => {
      writer.sendChunk({}, "content_filter", { usage: writer.computeStreamUsage() });
      return writer.sendDone();
    },
  },
};

/** Failures that return status 200 with a JSON body instead of an event stream. */
export const JSON_BODY_FAILURES = {
  "json-error": () => ({ error: HOST_ERROR }),
  "json-choice-error": (writer, text) => ({
    ...writer.commonFields,
    choices: [{ error: HOST_ERROR, message: { content: text } }],
  }),
};
