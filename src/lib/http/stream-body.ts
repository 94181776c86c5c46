import { AppError } from "../core/errors";

/** Yields the body of `request`. Throws TOO_LARGE with `message` if the declared or actual size exceeds `maxBytes`. */
export async function* streamBody(
  request: Request,
  maxBytes: number,
  message = `The request is over the limit of ${(maxBytes / 1000).toLocaleString("en")} kB.`,
): AsyncGenerator<Uint8Array> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw new AppError("TOO_LARGE", message);
  let byteCount = 0;
  // Sets `preventCancel`, because cancelling `request.body` would destroy the socket before the error response is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw new AppError("TOO_LARGE", message);
    yield chunk;
  }
}
