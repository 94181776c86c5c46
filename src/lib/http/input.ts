import { z } from "zod";
import { MAX_ROWS } from "@/protocol/xray";
import { sanitizeText } from "../db/sanitize-text";
import { AppError } from "../core/errors";
import { streamBody } from "./stream-body";
import { uuidSchema } from "../core/validation";

export const idParamsSchema = z.object({ id: uuidSchema });

/** The maximum number of rows to return, from 1 to `MAX_ROWS`. Defaults to 200. */
export const limitSchema = z.coerce.number().int().min(1).max(MAX_ROWS).default(200);

/** Returns a schema for non-blank text of at most `maxCharacters`, sanitized for storage. */
export const createTextSchema = (maxCharacters: number) =>
  z
    .string()
    .max(maxCharacters, `must be at most ${maxCharacters.toLocaleString("en")} characters`)
    .regex(/\S/, "must not be empty")
    .transform(sanitizeText);

export async function readBody(request: Request, maxBytes: number): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(streamBody(request, maxBytes)));
}

export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request, maxBytes));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new AppError("INVALID_REQUEST", "The body must be JSON.", { cause });
  }
}
