import type { IncomingMessage } from "node:http";
import { MAX_AGENT_BODY_BYTES } from "@/protocol/agents";
import { ByteBudget } from "../core/byte-budget";
import type { RecordingService } from "../recordings/recording-service";
import { AppError } from "../core/errors";
import { RequestBody } from "../api-formats/request-body";

/**
 * Limit for the total body size of all in-flight requests. A request that would exceed it stays unread in its socket.
 */
const MAX_OPEN_BODY_BYTES = 2 * MAX_AGENT_BODY_BYTES;

const createTooLargeError = () =>
  new AppError("TOO_LARGE", `The request is over the limit of ${MAX_AGENT_BODY_BYTES / 1e6} MB.`);

function getDeclaredLength({ headers }: IncomingMessage): number {
  const declaredLength = Number(headers["content-length"] ?? 0);
  if (declaredLength > MAX_AGENT_BODY_BYTES) throw createTooLargeError();
  if (headers["content-encoding"]) throw new AppError("INVALID_REQUEST", "The body must not be compressed.");
  return declaredLength;
}

export async function readBody(request: IncomingMessage): Promise<RequestBody> {
  getDeclaredLength(request);
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) => {
    const rejectAsTruncated = (cause: unknown) =>
      reject(new AppError("INVALID_REQUEST", "The request was cut short.", { cause }));
    if (request.destroyed) rejectAsTruncated(request.errored);
    let byteCount = 0;
    request.on("data", (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount > MAX_AGENT_BODY_BYTES) reject(createTooLargeError());
      else chunks.push(chunk);
    });
    request.on("end", resolve).on("error", rejectAsTruncated);
  });
  // Empties `chunks`: the listeners outlive this call and would retain a second copy of the body until the request
  // ends.
  return new RequestBody(Buffer.concat(chunks.splice(0)));
}

/** Applies backpressure to agents, so that memory stays bounded and every turn is recorded. */
export class BodyReader {
  private readonly bodyByteBudget = new ByteBudget(MAX_OPEN_BODY_BYTES);

  constructor(private readonly dependencies: { recordings: RecordingService }) {}

  /**
   * Reads the body of `request` once `bodyByteBudget` and the recording backlog have capacity. The body's size stays
   * reserved until `handleBody` has finished.
   */
  async withBody<Result>(
    request: IncomingMessage,
    handleBody: (body: RequestBody) => Result | Promise<Result>,
  ): Promise<Result> {
    const declaredLength = getDeclaredLength(request);
    using reservations = new DisposableStack();
    using readReservation = new DisposableStack();
    // A chunked request declares no length, so `MAX_AGENT_BODY_BYTES` is reserved until it has been read.
    const isChunked = request.headers["transfer-encoding"] !== undefined;
    readReservation.defer(await this.bodyByteBudget.acquire(isChunked ? MAX_AGENT_BODY_BYTES : declaredLength));
    await this.dependencies.recordings.waitForCapacity();
    const body = await readBody(request);
    reservations.defer(this.bodyByteBudget.add(body.bytes.length));
    readReservation.dispose();
    return await handleBody(body);
  }
}
