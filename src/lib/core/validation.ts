import { z } from "zod";
import { AppError } from "./errors";
import { describeIssue } from "./issue-messages";

export const uuidSchema = z.guid("must be a UUID").toLowerCase();

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z.string().max(64).refine(isTimeZone, "must be a time zone, such as America/Toronto");

/** Parses `input` with `schema`. Throws INVALID_REQUEST with the first three issues. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.infer<Schema> {
  const result = schema.safeParse(input, { error: describeIssue });
  if (result.success) return result.data;
  const issueMessages = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
  throw new AppError("INVALID_REQUEST", `${issueMessages.join("; ").slice(0, 400)}.`, { cause: result.error });
}
