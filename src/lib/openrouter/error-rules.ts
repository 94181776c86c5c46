import type { ErrorDetails, AIErrorCode } from "@/protocol/errors";
import type { Routing } from "../gateway/types";
import type { WireError } from "./schemas";

/** Properties of the failed request that affect how its error is classified. */
export interface ErrorContext {
  /** HTTP status of the response. It is 200 for an error inside a stream. */
  httpStatus?: number;
  dataCollection?: Routing["dataCollection"];
  /** The attachment kind that makes up most of the request body, if any. */
  dominantFileKind?: ErrorDetails["rejectedFileKind"];
}

export interface ErrorAttributes extends ErrorContext {
  /** The status in the error body, otherwise `httpStatus`. */
  status: number | undefined;
  metadata: WireError["metadata"];
  /** True if the model's host raised the error, and OpenRouter only relayed it. */
  isFromHost: boolean;
  hasStatus: (...statuses: number[]) => boolean;
  hasType: (...types: string[]) => boolean;
  /** Tests `pattern` against OpenRouter's error message and the host's. */
  matchesMessage: (pattern: RegExp) => boolean;
}

export interface ErrorDescription extends Pick<
  ErrorDetails<AIErrorCode>,
  "code" | "message" | "remedy" | "rejectedFileKind"
> {
  retryable?: true;
  /** Whether upstream's message is appended to `message`. */
  includesUpstreamMessage?: true;
}

interface ErrorRule extends ErrorDescription {
  predicate: (attributes: ErrorAttributes) => boolean;
}

/** Matches the context overflow messages of OpenRouter, Anthropic, Bedrock, OpenAI, Google and xAI. */
const CONTEXT_OVERFLOW_PATTERN =
  /maximum (context|prompt) length|(prompt|input) is too long|exceeds? (the )?(model's )?context (window|length|limit)|input token count.{0,30} exceeds/i;

const FILE_ERROR_PHRASES =
  "invalid|not valid|unsupported|not supported|corrupt|malformed|too (large|small|many|big)|exceed|maximum|at most|" +
  "(could not|couldn't|cannot|can't|unable to|failed to) (be )?(process|parse|decode|read|open|identify|load|extract)|" +
  "does not (match|appear)|do not meet|password|encrypted|has no pages";

/**
 * Creates a pattern that matches `nounPattern` within 120 characters of one of `FILE_ERROR_PHRASES`, in either order.
 */
const createFilePattern = (nounPattern: string) =>
  new RegExp(`(${nounPattern}).{0,120}(${FILE_ERROR_PHRASES})|(${FILE_ERROR_PHRASES}).{0,120}(${nounPattern})`, "i");
const IMAGE_ERROR_PATTERN = createFilePattern(String.raw`\bimages?\b`);
const PDF_ERROR_PATTERN = createFilePattern(String.raw`\bpdfs?\b|\bdocuments?\b|\bfile_data\b`);
// Matches image generation errors and transient parser failures, which are not caused by an attachment.
const NOT_AN_ATTACHMENT_PATTERN = /modalit|image (output|generation)|image_config|rate.?limit|timed out/i;

const isInvalidRequest = ({ hasStatus, hasType }: ErrorAttributes) =>
  hasStatus(400, 412, 413, 415, 422) ||
  hasType("invalid_request", "invalid_prompt", "payload_too_large", "unprocessable");

const isRequestTooLarge = ({ hasStatus, hasType }: ErrorAttributes) => hasStatus(413) || hasType("payload_too_large");

// OpenRouter relays Alibaba's status 400 as code 502, with "<400>" in the message.
const isFileError = (attributes: ErrorAttributes, pattern: RegExp) =>
  (isInvalidRequest(attributes) || attributes.matchesMessage(/: <400> /)) &&
  attributes.matchesMessage(pattern) &&
  !attributes.matchesMessage(NOT_AN_ATTACHMENT_PATTERN);

const isDataPolicyError = ({ hasStatus, matchesMessage }: ErrorAttributes) =>
  hasStatus(404) && matchesMessage(/data policy|privacy/i);

const IMAGE_REJECTED: ErrorDescription = {
  code: "INVALID_REQUEST",
  message: "The host refused an attached image. Remove or replace it, or pick another model.",
  remedy: "pick-model",
  rejectedFileKind: "image",
  includesUpstreamMessage: true,
};

const PDF_REJECTED: ErrorDescription = {
  ...IMAGE_REJECTED,
  message: "The host refused an attached PDF. Remove or replace it, or pick another model.",
  rejectedFileKind: "pdf",
};

/** Evaluated in order; the first rule whose `predicate` returns true applies. */
const ERROR_RULES: ErrorRule[] = [
  {
    predicate: ({ hasStatus, hasType, matchesMessage }) =>
      hasType("context_length_exceeded", "string_too_long") ||
      (matchesMessage(CONTEXT_OVERFLOW_PATTERN) && !hasStatus(429)),
    code: "CONTEXT_TOO_LARGE",
    message: "This conversation is too long for the model. Pick one with a larger window, or start a new conversation.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus, isFromHost, metadata, matchesMessage }) =>
      hasStatus(403) &&
      !isFromHost &&
      (metadata?.patterns !== undefined || matchesMessage(/guardrail|^request blocked/i)),
    code: "CONTENT_REJECTED",
    message: "A guardrail of your OpenRouter account blocked this. Reword the message, or change the guardrail there.",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasType }) => hasType("refusal"),
    code: "CONTENT_REJECTED",
    message: "The model declined to answer. Reword the message, or pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus, hasType, matchesMessage, metadata }) =>
      hasType("content_policy_violation", "content_filter") ||
      (hasStatus(403) && metadata?.reasons !== undefined) ||
      matchesMessage(/inappropriate content/i),
    code: "CONTENT_REJECTED",
    message: "The host's content filter stopped this. Reword the message, or pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: ({ metadata }) => metadata?.reason === "in_flight_budget_exhausted",
    code: "INSUFFICIENT_CREDITS",
    message:
      "Answers in progress have reserved your remaining credits. Retry when they end, or add credits at OpenRouter.",
    retryable: true,
  },
  {
    predicate: ({ hasStatus, isFromHost, matchesMessage }) =>
      hasStatus(402, 403) && !isFromHost && matchesMessage(/key limit exceeded/i),
    code: "INSUFFICIENT_CREDITS",
    message:
      "The key has used all the credits that its spending limit allows. Raise the limit at OpenRouter, then retry.",
  },
  {
    predicate: ({ hasStatus, hasType, isFromHost, matchesMessage }) =>
      hasType("token_limit_exceeded") ||
      (hasStatus(402, 403) && !isFromHost && matchesMessage(/budget.{0,40} exceeded/i)),
    code: "INSUFFICIENT_CREDITS",
    message: "A budget set at OpenRouter is used up. Raise it there, or wait until it resets.",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasStatus, metadata, matchesMessage }) =>
      hasStatus(403) && (metadata?.missing_attestation_types !== undefined || matchesMessage(/age confirmation/i)),
    code: "MODEL_UNAVAILABLE",
    message:
      "This model needs a confirmation on your OpenRouter account. Give it at openrouter.ai/settings/preferences, or pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasStatus, hasType, matchesMessage }) =>
      hasType("region_restricted") ||
      (hasStatus(403) && matchesMessage(/in your (region|country)|region.{0,30} not supported/i)),
    code: "MODEL_UNAVAILABLE",
    message: "This model is not offered in the server's region. Pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus, isFromHost, metadata }) =>
      hasStatus(401, 402, 403) && isFromHost && metadata?.is_byok === true,
    code: "PROVIDER_UNAVAILABLE",
    message:
      "The host refused the provider key that you gave OpenRouter. Check it at openrouter.ai/settings/integrations, or pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    // Status 200 proves that OpenRouter accepted the key.
    predicate: ({ hasStatus, hasType, isFromHost, httpStatus }) =>
      (isFromHost && hasStatus(401, 402, 403)) ||
      ((isFromHost || httpStatus === 200) && (hasStatus(401) || hasType("authentication"))),
    code: "PROVIDER_UNAVAILABLE",
    message: "The model's host denied OpenRouter access. Your key is not the cause. Retry, or pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasStatus, hasType }) => hasStatus(402) || hasType("payment_required"),
    code: "INSUFFICIENT_CREDITS",
    message: "Your OpenRouter credits do not cover this answer. Add credits there, then retry.",
  },
  {
    predicate: ({ hasStatus, hasType, matchesMessage }) =>
      hasType("model_not_found", "wrong_endpoint") || (hasStatus(400) && matchesMessage(/not a valid model ID/i)),
    code: "MODEL_UNAVAILABLE",
    message: "OpenRouter does not offer this model to you. Pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus, hasType }) => hasStatus(401) || (hasType("authentication") && !hasStatus(403)),
    code: "AUTHENTICATION_ERROR",
    message: "OpenRouter refused the key. Put a working OPENROUTER_API_KEY in .env and restart the server.",
  },
  {
    predicate: ({ hasStatus, hasType }) => hasStatus(403) || hasType("permission_denied"),
    code: "MODEL_UNAVAILABLE",
    message:
      "OpenRouter did not permit this request (status 403). Check your account's settings there, or pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasStatus, matchesMessage }) => hasStatus(429) && matchesMessage(/free-models-per-day/i),
    code: "RATE_LIMIT",
    message: "Today's allowance of free requests is used up until midnight UTC. Pick a paid model to go on.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus, hasType }) => hasStatus(429) || hasType("rate_limit_exceeded", "capacity_exhausted"),
    code: "RATE_LIMIT",
    message: "This model is getting too many requests. Retry in a moment, or pick another model.",
    retryable: true,
    remedy: "pick-model",
  },
  {
    predicate: (attributes) =>
      isFileError(attributes, PDF_ERROR_PATTERN) ||
      attributes.matchesMessage(/No endpoints found that support (file|pdf) input/i),
    ...PDF_REJECTED,
  },
  {
    predicate: (attributes) =>
      attributes.hasType("invalid_image", "image_too_large", "image_too_small", "unsupported_image_format") ||
      attributes.hasType("image_not_found", "image_download_failed") ||
      isFileError(attributes, IMAGE_ERROR_PATTERN) ||
      attributes.matchesMessage(/No endpoints found that support image input/i),
    ...IMAGE_REJECTED,
  },
  {
    predicate: (attributes) => isRequestTooLarge(attributes) && attributes.dominantFileKind === "pdf",
    ...PDF_REJECTED,
  },
  {
    predicate: (attributes) => isRequestTooLarge(attributes) && attributes.dominantFileKind === "image",
    ...IMAGE_REJECTED,
  },
  {
    predicate: ({ matchesMessage }) =>
      matchesMessage(/No endpoints found that support|produced under a different model/i),
    code: "INVALID_REQUEST",
    message: "No host of this model takes such a request. Pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    // The "allow-data-collection" remedy has no effect if the request already allowed data collection, or if the
    // account forbids it.
    predicate: (attributes) =>
      isDataPolicyError(attributes) &&
      (attributes.dataCollection === "allow" ||
        attributes.matchesMessage(/\((account settings|guardrail)\)|zero data retention/i)),
    code: "MODEL_UNAVAILABLE",
    message:
      "The privacy settings or guardrails of your OpenRouter account exclude every host of this model. Change them at openrouter.ai/settings/privacy, or pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: isDataPolicyError,
    code: "MODEL_UNAVAILABLE",
    message: "Every host of this model may keep or train on prompts. Allow that for this model, or pick another.",
    remedy: "allow-data-collection",
  },
  {
    predicate: ({ hasStatus, matchesMessage }) => hasStatus(404) && matchesMessage(/max.price/i),
    code: "MODEL_UNAVAILABLE",
    message:
      "Every available host of this model charges more than the price that your budget reserved. Retry later, or pick another model.",
    remedy: "pick-model",
  },
  {
    predicate: ({ hasStatus }) => hasStatus(404),
    code: "MODEL_UNAVAILABLE",
    message: "No host serves this model now. Pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    predicate: isInvalidRequest,
    code: "INVALID_REQUEST",
    message: "The host refused the request. Change the message or its options, or pick another model.",
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
  {
    predicate: ({ hasStatus, hasType }) => hasStatus(408, 504, 524) || hasType("timeout"),
    code: "TIMEOUT",
    message: "The model took too long. Retry, or pick another model.",
    retryable: true,
    remedy: "pick-model",
  },
  {
    predicate: ({ status = 0, hasType }) =>
      status >= 500 || hasType("server", "server_error", "provider_unavailable", "provider_overloaded"),
    code: "PROVIDER_UNAVAILABLE",
    message: "The model's host failed. Retry, or pick another model.",
    retryable: true,
    remedy: "pick-model",
    includesUpstreamMessage: true,
  },
];

const UNKNOWN_ERROR: ErrorDescription = {
  code: "UNKNOWN",
  message: "OpenRouter returned an error of a new kind. Retry, or pick another model.",
  includesUpstreamMessage: true,
};

export const classifyError = (attributes: ErrorAttributes): ErrorDescription =>
  ERROR_RULES.find(({ predicate }) => predicate(attributes)) ?? UNKNOWN_ERROR;
