import type { IncomingMessage } from "node:http";
import type { AIErrorCode } from "@/protocol/errors";
import { parseJson } from "@/protocol/json";
import { isBillableErrorStatus } from "../gateway/http-transport";
import type { HostExclusion } from "../gateway/types";
import { findHostExclusion, normalizeErrorBody } from "../openrouter";
import { findErrorMessage } from "../api-formats/api-format";

const MAX_MESSAGE_CHARACTERS = 2000;

/** An upstream response with an error status, including upstream's error message. */
export class UpstreamHttpError extends Error {
  override readonly name = "UpstreamHttpError";
  readonly status: number;
  readonly retryAfter: string | undefined;
  readonly code: AIErrorCode;
  readonly mayBeBilled: boolean;
  readonly hostExclusion: HostExclusion | undefined;

  /** `body` must have the API key masked. */
  constructor({ statusCode = 502, headers }: IncomingMessage, body: string) {
    const { code, message } = normalizeErrorBody(body, { httpStatus: statusCode });
    const upstreamMessage = findErrorMessage(parseJson(body)) ?? `Upstream answered with status ${statusCode}.`;
    // Upstream's authentication message is replaced, because it would imply that the client's token was rejected.
    super(code === "AUTHENTICATION_ERROR" ? message : upstreamMessage.slice(0, MAX_MESSAGE_CHARACTERS));
    this.status = statusCode;
    this.retryAfter = headers["retry-after"];
    this.code = code;
    this.mayBeBilled = isBillableErrorStatus(statusCode);
    this.hostExclusion = findHostExclusion(statusCode, this.message);
  }
}
