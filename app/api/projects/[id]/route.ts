import { z } from "zod";
import { attachmentsSchema, fileIdSchema, fileNameSchema } from "@/lib/files/schema";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { instructionsSchema, modelIdSchema, nameSchema } from "@/lib/settings/schema";

const changesSchema = z
  .strictObject({
    name: nameSchema,
    instructions: instructionsSchema,
    modelId: modelIdSchema.nullable(),
    addFiles: attachmentsSchema,
    removeFileId: fileIdSchema,
    removeFileName: fileNameSchema,
  })
  .partial();

export const GET = createAuthenticatedRoute(({ app, parseParams }) => app.projects.get(parseParams(idParamsSchema).id));

export const PATCH = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  app.projects.update(id, await parseBody(changesSchema));
  return app.projects.get(id);
});

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.projects.delete(parseParams(idParamsSchema).id),
);
