import { z } from "zod";
import { readBody } from "@/lib/http/input";
import { uuidSchema } from "@/lib/core/validation";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { IMPORT_CHUNK_BYTES, IMPORT_TOO_LARGE_MESSAGE, MAX_IMPORT_BYTES } from "@/protocol/import-export";

const byteCountSchema = z.coerce.number().int().nonnegative().max(MAX_IMPORT_BYTES, IMPORT_TOO_LARGE_MESSAGE);
const chunkSchema = z.object({ id: uuidSchema, offset: byteCountSchema, size: byteCountSchema });

export const GET = createAuthenticatedRoute(({ app }) => ({ state: app.importService.state }));

export const POST = createAuthenticatedRoute(async ({ app, parseQuery, request }) => {
  await app.importService.receiveChunk(parseQuery(chunkSchema), await readBody(request, IMPORT_CHUNK_BYTES));
  return { state: app.importService.state };
});
