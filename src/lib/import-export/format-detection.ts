import { z } from "zod";
import { isAppError } from "../core/errors";
import { createUnsupportedImportError } from "./import-archive";
import { parseChatGptConversation } from "./chatgpt-parser";
import { parseClaudeConversation } from "./claude-parser";
import { convertExternalConversation } from "./external-conversation";
import {
  conversationSchema,
  EXPORT_FORMAT,
  assertSupportedFormatVersion,
  type IncomingConversation,
} from "./export-format";
import { lenientStringSchema } from "./lenient-schemas";

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/**
 * Detects the format of `item` and parses it. Returns undefined if it is not a conversation, and throws if it is a
 * malformed one.
 */
export function parseConversation(item: unknown): IncomingConversation | undefined {
  if (!isObject(item)) return undefined;
  if ("format" in item && item.format === EXPORT_FORMAT.format) {
    assertSupportedFormatVersion(item);
    return conversationSchema.parse(item);
  }
  if ("mapping" in item) return convertExternalConversation(parseChatGptConversation(item));
  if ("chat_messages" in item) return convertExternalConversation(parseClaudeConversation(item));
  return undefined;
}

export function findTitle(item: unknown): string | undefined {
  const { title, name } =
    z.object({ title: lenientStringSchema, name: lenientStringSchema }).safeParse(item).data ?? {};
  return (title || name)?.slice(0, 80).toWellFormed();
}

/** Returns a message for a validation `error`, or undefined if `error` was not caused by the conversation's content. */
export function describeValidationError(error: unknown): string | undefined {
  if (isAppError(error)) return error.message;
  const [issue] = error instanceof z.ZodError ? error.issues : [];
  return issue && `It is damaged, in the field “${issue.path.slice(-2).join(".").slice(0, 60)}”.`;
}

const claudeManifestSchema = z.object({ data_files: z.array(z.object({ filename: lenientStringSchema })) });

/**
 * Creates the error for a JSON file without conversations. The message identifies the file type from its first `item`.
 */
export function createUnrecognizedJsonError(item: unknown): Error {
  const zipNames = claudeManifestSchema.safeParse(item).data?.data_files.flatMap(({ filename }) => filename ?? []);
  if (zipNames) {
    const requiredZipNames =
      zipNames
        .filter((name) => name.startsWith("conversations"))
        .slice(0, 5)
        .join(" and ") || "conversations-000.zip";
    return createUnsupportedImportError(
      `That is Claude's list of downloads, and holds no conversations. Download ${requiredZipNames} from its links, and import that.`,
    );
  }
  const hasAnyField = (...fields: string[]) => isObject(item) && fields.some((field) => field in item);
  const typeDescription = hasAnyField("logical_files")
    ? "ChatGPT's list of the files in an export"
    : hasAnyField("email", "email_address")
      ? "the account details from an export"
      : hasAnyField("docs", "prompt_template")
        ? "the projects from a Claude export"
        : "JSON, but not conversations from ChatGPT, Claude or this app";
  return createUnsupportedImportError(
    `That is ${typeDescription}. Choose the export's zip, or the conversations.json in it.`,
  );
}
