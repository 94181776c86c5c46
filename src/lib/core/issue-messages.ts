import type { z } from "zod";
import { formatCount } from "@/protocol/format";

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function describeLimit(comparison: string, valueType: string, limit: number | bigint): string {
  if (valueType === "string") return `must be ${comparison} ${formatCount(Number(limit), "character")}`;
  if (valueType === "array") return `must have ${comparison} ${formatCount(Number(limit), "item")}`;
  return `must be ${comparison} ${limit.toLocaleString("en")}`;
}

/**
 * Returns the default message for a validation `issue`. The message follows the field name and never includes the
 * input.
 */
export function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? "of another type"}`;
    case "too_small":
      if (issue.minimum === 1 && ["string", "array"].includes(issue.origin)) return "must not be empty";
      return describeLimit(issue.inclusive === false ? "more than" : "at least", issue.origin, issue.minimum);
    case "too_big":
      return describeLimit(issue.inclusive === false ? "less than" : "at most", issue.origin, issue.maximum);
    case "invalid_value":
      return `must be ${new Intl.ListFormat("en", { type: "disjunction" }).format(issue.values.map(String))}`;
    case "invalid_format":
      return issue.format === "url" ? "must be a full URL" : "is not in the expected format";
    case "unrecognized_keys":
      return "has a field that this server does not know";
    default:
      return "is not an accepted value";
  }
}
