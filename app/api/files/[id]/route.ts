import { z } from "zod";
import { createFileResponse } from "@/lib/http/download";
import { fileIdSchema } from "@/lib/files/schema";
import { createAuthenticatedRoute } from "@/lib/http/route";

const fileParamsSchema = z.object({ id: fileIdSchema });

export const GET = createAuthenticatedRoute(({ app: { files }, parseParams }) => {
  const { id } = parseParams(fileParamsSchema);
  return createFileResponse(files.load({ id, name: "That file" }), files.isCacheable(id));
});
