import type { IncomingMessage } from "node:http";
import type { Writable } from "node:stream";

/**
 * Streams `upstreamResponse` to `clientStream` in complete lines, so that `sanitizeLines` can remove a line. Resolves
 * with true if the response ended normally. Latin-1 decoding preserves every byte at any chunk boundary.
 */
export function relayResponse(
  upstreamResponse: IncomingMessage,
  clientStream: Writable,
  sanitizeLines: (lines: string) => string,
  onChunk: (chunk: Buffer) => void,
): Promise<boolean> {
  let partialLine = "";
  const resumeUpstream = () => upstreamResponse.resume();
  clientStream.on("drain", resumeUpstream);
  return new Promise((resolve) => {
    upstreamResponse.on("data", (chunk: Buffer) => {
      const lineEndIndex = chunk.lastIndexOf(10) + 1;
      if (
        lineEndIndex > 0 &&
        !clientStream.write(sanitizeLines(partialLine + chunk.toString("latin1", 0, lineEndIndex)), "latin1")
      )
        upstreamResponse.pause();
      partialLine = (lineEndIndex > 0 ? "" : partialLine) + chunk.toString("latin1", lineEndIndex);
      onChunk(chunk);
    });
    upstreamResponse.on("end", () => {
      clientStream.end(sanitizeLines(partialLine), "latin1");
      resolve(true);
    });
    upstreamResponse.on("error", () => {}).on("close", () => resolve(false));
  });
}
