export type AIErrorCode =
  | "AUTHENTICATION_ERROR"
  | "INSUFFICIENT_CREDITS"
  | "RATE_LIMIT"
  | "MODEL_UNAVAILABLE"
  | "PROVIDER_UNAVAILABLE"
  | "CONTEXT_TOO_LARGE"
  | "INVALID_REQUEST"
  | "CONTENT_REJECTED"
  | "TIMEOUT"
  | "NETWORK_ERROR"
  | "UNKNOWN";

/** Codes of errors that the app raises before it calls a model. */
type AppErrorCode =
  | "UNAUTHENTICATED"
  | "SESSION_ENDED"
  | "WRONG_PASSWORD"
  | "CODE_REQUIRED"
  | "BUDGET_EXCEEDED"
  | "UNSUPPORTED_FILE"
  | "FORBIDDEN"
  | "NOT_FOUND"
  | "GONE"
  | "CONFLICT"
  | "TOO_LARGE"
  | "TOO_MANY_ATTEMPTS"
  | "MODEL_REQUIRED"
  | "KEY_MISSING"
  | "SHUTTING_DOWN"
  | "STORAGE_ERROR";

/** The recovery action that the interface offers with an error. */
type RecoveryAction = "pick-model" | "allow-data-collection" | "change-budget";

export interface ErrorDetails<Code = AIErrorCode | AppErrorCode> {
  code: Code;
  /** User-facing text that states the cause and the next step. */
  message: string;
  retryable: boolean;
  remedy?: RecoveryAction;
  /** Set only if upstream rejected an attached file of this kind. */
  rejectedFileKind?: "image" | "pdf";
  /** Alternative models that support the rejected request. */
  models?: { id: string; name: string }[];
}

export interface NormalizedAIError extends ErrorDetails<AIErrorCode> {
  modelId?: string;
  status?: number;
}
