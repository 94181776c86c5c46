import { z } from "zod";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { AppError } from "@/lib/core/errors";
import { PREVIEWED_MEDIA_TYPES } from "@/protocol/approvals";

/**
 * Returns the attachment at `index` of a pending request. The agent controls its bytes and media type, so only
 * `PREVIEWED_MEDIA_TYPES` (raster images) are served inline.
 */
export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) => {
  const { index } = parseQuery(z.object({ index: z.coerce.number().int().min(0) }));
  const attachment = app.approvalQueue.createReview(parseParams(idParamsSchema).id).findAttachment(index);
  if (attachment?.base64 === undefined)
    throw new AppError("NOT_FOUND", `The request has no inline attachment at index ${index}.`);
  const headers: HeadersInit = PREVIEWED_MEDIA_TYPES.includes(attachment.mediaType)
    ? { "content-type": attachment.mediaType }
    : {
        "content-type": attachment.mediaType === "application/pdf" ? "application/pdf" : "application/octet-stream",
        "content-disposition": "attachment",
      };
  return new Response(Buffer.from(attachment.base64, "base64"), { headers });
});
