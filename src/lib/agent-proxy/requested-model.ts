import { getStringAtPath } from "@/protocol/json";
import type { RequestBody } from "../api-formats/request-body";
import { AppError } from "../core/errors";

export const MAX_MODEL_NAME_CHARACTERS = 300;

/**
 * Returns the `model` member of `body`. Throws MODEL_REQUIRED instead of allowing the default model, since a missing
 * model indicates a misconfigured client.
 */
export function getRequestedModelName(body: RequestBody): string {
  const modelName = getStringAtPath(body.parseMember("model")).trim().slice(0, MAX_MODEL_NAME_CHARACTERS);
  if (!modelName) throw new AppError("MODEL_REQUIRED", "The request names no model.");
  return modelName;
}
