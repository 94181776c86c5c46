import { z } from "zod";
import type { Citation } from "@/protocol/generation";
import { getArrayAtPath, parseJson, getStringAtPath } from "@/protocol/json";
import { AppError } from "../core/errors";
import { wrapInCodeFence } from "./code-fence";
import { createCitationPlaceholder, type ExternalConversation, type MessageFragment } from "./external-conversation";
import type { ExternalFile } from "./export-format";
import { createLenientArraySchema, createLenientSchema, lenientStringSchema } from "./lenient-schemas";

const timestampSchema = createLenientSchema(z.coerce.number().transform((seconds) => seconds * 1000));
const optionalBooleanSchema = createLenientSchema(z.boolean());
const citationFields = { url: lenientStringSchema, title: lenientStringSchema };

const metadataSchema = z.object({
  model_slug: lenientStringSchema,
  is_visually_hidden_from_conversation: optionalBooleanSchema,
  finish_details: createLenientSchema(z.object({ type: lenientStringSchema })),
  attachments: createLenientArraySchema(z.object({ id: lenientStringSchema, name: lenientStringSchema })),
  citations: createLenientArraySchema(
    z.object({ start_ix: createLenientSchema(z.number()), metadata: z.object(citationFields) }),
  ),
  content_references: createLenientArraySchema(
    z.object({
      ...citationFields,
      matched_text: lenientStringSchema,
      items: createLenientArraySchema(z.object(citationFields)),
      sources: createLenientArraySchema(z.object(citationFields)),
    }),
  ),
});

const messageSchema = z.object({
  author: z.object({ role: z.string() }),
  recipient: lenientStringSchema,
  create_time: timestampSchema,
  status: lenientStringSchema,
  metadata: createLenientSchema(metadataSchema),
  content: createLenientSchema(
    z.object({
      content_type: lenientStringSchema,
      text: lenientStringSchema,
      parts: createLenientArraySchema(
        z.union([
          z.string(),
          z.object({
            content_type: lenientStringSchema,
            asset_pointer: lenientStringSchema,
            text: lenientStringSchema,
          }),
        ]),
      ),
      thoughts: createLenientArraySchema(z.object({ summary: lenientStringSchema, content: lenientStringSchema })),
    }),
  ),
});

const conversationSchema = z.object({
  id: lenientStringSchema,
  conversation_id: lenientStringSchema,
  title: lenientStringSchema,
  create_time: timestampSchema,
  update_time: timestampSchema,
  current_node: lenientStringSchema,
  default_model_slug: lenientStringSchema,
  is_archived: optionalBooleanSchema,
  is_starred: optionalBooleanSchema,
  pinned_time: z.unknown().optional(),
  mapping: z.record(z.string(), z.object({ parent: lenientStringSchema, message: messageSchema.nullish() })),
});

type Message = z.infer<typeof messageSchema>;
type Metadata = z.infer<typeof metadataSchema>;

const HIDDEN_CONTENT_TYPES = ["user_editable_context", "model_editable_context", "reasoning_recap"];
const REFERENCE_PATTERN = /\uE200([^\uE200\uE201]*)\uE201|【\d[^【】†]*†[^【】]*】/g;
// Span delimiters. Only the delimiters are removed, because the text between them is part of the answer.
const SPAN_DELIMITER_PATTERN = /[\uE200-\uE206]/g;

/** Returns the inline text of a link, entity or product reference, or an empty string for other reference kinds. */
function getReferenceText(delimitedFields: string): string {
  const [kind = "", payload = "", url = ""] = delimitedFields.split("\uE202");
  if (kind === "url" || kind === "link_title") return /^https?:/.test(url) ? `[${payload}](${url})` : payload;
  if (!/(entity|^product)$/.test(kind)) return "";
  try {
    return String(JSON.parse(payload)[1] ?? "");
  } catch {
    return payload;
  }
}

/**
 * Replaces the reference markers in `text` with inline text or citation placeholders, and returns the cited sources.
 */
function extractCitations(text: string, metadata: Metadata | undefined): { text: string; citations: Citation[] } {
  const citations: Citation[] = [];
  const addCitation = ({ url, title = "" }: { url?: string; title?: string }) => {
    if (url) citations.push({ url, title });
    return url ? createCitationPlaceholder(url) : "";
  };
  const references = metadata?.content_references ?? [];
  const legacyCitations = (metadata?.citations ?? []).toSorted((a, b) => (a.start_ix ?? 0) - (b.start_ix ?? 0));

  const textWithPlaceholders = text.replace(REFERENCE_PATTERN, (marker: string, fields: string | undefined) => {
    const reference = references.find(({ matched_text }) => matched_text === marker);
    // Matches legacy markers by order, because their offsets are inconsistently counted in code points or other units.
    const legacySource = fields === undefined ? legacyCitations.shift()?.metadata : undefined;
    const placeholders = [reference ?? {}, ...(reference?.items ?? []), legacySource ?? {}].map(addCitation);
    return getReferenceText(fields ?? "") || [...new Set(placeholders)].join("");
  });
  for (const { sources } of references) sources.forEach(addCitation);
  return { text: textWithPlaceholders.replace(SPAN_DELIMITER_PATTERN, ""), citations };
}

function listFiles({ content, metadata }: Message): ExternalFile[] {
  const filesByKey = new Map<string | undefined, ExternalFile>();
  for (const part of content?.parts ?? []) {
    if (typeof part === "string" || part.content_type !== "image_asset_pointer") continue;
    const assetId = part.asset_pointer?.replace(/^.*:\/\//, "");
    filesByKey.set(assetId, { assetId, name: "image" });
  }
  for (const { id: assetId, name = "file" } of metadata?.attachments ?? [])
    filesByKey.set(assetId ?? name, { assetId, name });
  return [...filesByKey.values()];
}

/**
 * Returns the content of a canvas tool call, which is often the entire answer: the initial document, or the replacement
 * passages of an update.
 */
function getCanvasText(toolCall: unknown): string {
  const [content, type] = [getStringAtPath(toolCall, "content"), getStringAtPath(toolCall, "type")];
  if (content) return type.startsWith("code/") ? wrapInCodeFence(content, type.slice("code/".length)) : content;
  const replacements = getArrayAtPath(toolCall, "updates").map((update) => getStringAtPath(update, "replacement"));
  return replacements.flatMap((replacement) => (replacement ? wrapInCodeFence(replacement) : [])).join("\n\n");
}

function parseFragment(message: Message, defaultModel: string | undefined): MessageFragment | undefined {
  const { author, recipient = "all", content, metadata, create_time: createdAt } = message;
  if (
    !content ||
    metadata?.is_visually_hidden_from_conversation ||
    HIDDEN_CONTENT_TYPES.includes(content.content_type ?? "")
  )
    return undefined;
  const text = content.parts.flatMap((part) => (typeof part === "string" ? part : part.text) || []).join("\n\n");
  if (author.role === "user") return { role: "user", text, files: listFiles(message), createdAt };

  const model = metadata?.model_slug ?? defaultModel;
  // Drops the text of a tool message, which is model input, but keeps its images, which are part of the answer.
  if (author.role === "tool") return { role: "assistant", text: "", files: listFiles(message), model, createdAt };
  if (recipient.startsWith("canmore."))
    return { role: "assistant", text: getCanvasText(parseJson(content.text ?? text)), model, createdAt };
  if (author.role !== "assistant" || recipient !== "all") return undefined;

  const finishType = metadata?.finish_details?.type;
  return {
    role: "assistant",
    files: listFiles(message),
    model,
    createdAt,
    ...extractCitations(text, metadata),
    reasoning: content.thoughts.flatMap((thought) => thought.content || thought.summary || []).join("\n\n"),
    stopReason: finishType === "interrupted" ? "stopped" : finishType === "max_tokens" ? "length" : undefined,
  };
}

export function parseChatGptConversation(value: unknown): ExternalConversation {
  const conversation = conversationSchema.parse(value);
  const { mapping, title, create_time: createdAt } = conversation;
  const key =
    conversation.conversation_id ??
    conversation.id ??
    (createdAt && `${createdAt}`) ??
    Object.keys(mapping).sort().join();
  if (!key) throw new AppError("INVALID_REQUEST", "It has no id and no messages.");
  return {
    source: "ChatGPT",
    providerName: "OpenAI",
    key,
    title,
    createdAt,
    updatedAt: conversation.update_time,
    pinned: Boolean(conversation.is_starred || conversation.pinned_time),
    archived: conversation.is_archived,
    currentKey: conversation.current_node,
    nodes: Object.entries(mapping).map(([nodeKey, { parent, message }]) => ({
      key: nodeKey,
      parentKey: parent,
      fragment: message ? parseFragment(message, conversation.default_model_slug) : undefined,
    })),
  };
}
