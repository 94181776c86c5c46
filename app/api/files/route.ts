import { unescape } from "node:querystring";
import { fileNameSchema } from "@/lib/files/schema";
import { parseInput, uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { streamBody } from "@/lib/http/stream-body";
import { MAX_FILE_BYTES, formatFileTooLargeMessage } from "@/protocol/files";

// The file name is in the `x-file-name` header because the tunnel logs URLs.
export const POST = createAuthenticatedRoute(async ({ app, request }) => {
  const name = parseInput(fileNameSchema, unescape(request.headers.get("x-file-name") ?? "file"));
  return app.files.upload(name, streamBody(request, MAX_FILE_BYTES, formatFileTooLargeMessage(name)), {
    holdId: parseInput(uuidSchema.optional(), request.headers.get("x-hold-id") ?? undefined),
    signal: request.signal,
    temporary: request.headers.has("x-temporary"),
  });
});
