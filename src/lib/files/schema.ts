import { z } from "zod";
import { MAX_FILES_PER_MESSAGE } from "@/protocol/files";
import { uuidSchema } from "../core/validation";
import { sanitizeText } from "../db/sanitize-text";

export const fileIdSchema = z.hash("sha256");
export const fileNameSchema = z.string().min(1).max(255).transform(sanitizeText);
export const attachmentsSchema = z
  .array(z.object({ id: fileIdSchema, name: fileNameSchema, holdId: uuidSchema.optional() }))
  .max(MAX_FILES_PER_MESSAGE);
