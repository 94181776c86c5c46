import { z } from "zod";
import { wrapInCodeFence } from "./code-fence";
import type { ExternalConversation, MessageFragment } from "./external-conversation";
import { createLenientArraySchema, createLenientSchema, lenientStringSchema } from "./lenient-schemas";

const timestampSchema = createLenientSchema(z.string().transform(Date.parse));
const citationFields = { url: lenientStringSchema, title: lenientStringSchema };

const blockSchema = z.object({
  type: lenientStringSchema,
  text: lenientStringSchema,
  thinking: lenientStringSchema,
  name: lenientStringSchema,
  input: createLenientSchema(
    z.object({
      content: lenientStringSchema,
      file_text: lenientStringSchema,
      new_str: lenientStringSchema,
      language: lenientStringSchema,
    }),
  ),
  citations: createLenientArraySchema(
    z.object({ ...citationFields, details: createLenientSchema(z.object(citationFields)) }),
  ),
});

const messageSchema = z.object({
  uuid: lenientStringSchema,
  parent_message_uuid: z.string().nullish(),
  sender: z.string(),
  text: lenientStringSchema,
  created_at: timestampSchema,
  content: createLenientArraySchema(blockSchema),
  attachments: createLenientArraySchema(
    z.object({ file_name: lenientStringSchema, extracted_content: lenientStringSchema }),
  ),
  files: createLenientArraySchema(z.object({ file_name: lenientStringSchema })),
});

const conversationSchema = z.object({
  uuid: z.string(),
  name: lenientStringSchema,
  created_at: timestampSchema,
  updated_at: timestampSchema,
  chat_messages: z.array(messageSchema),
});

const SUPPORTED_BLOCK_TYPES = ["text", "voice_note", "thinking", "tool_use", "tool_result"];

/**
 * Removes `<antThinking>` tags from `text` and converts `<antArtifact>` tags to code fences. Exports that predate
 * content blocks use these tags.
 */
const convertLegacyTags = (text: string) =>
  text
    .replace(/^<antThinking>[^]*?<\/antThinking>\s*/gm, "")
    .replace(/^<antArtifact([^>]*)>\n?([^]*?)\n?<\/antArtifact>/gm, (_, attributes: string, code: string) =>
      wrapInCodeFence(code, /language="([^"]*)"/.exec(attributes)?.[1]),
    );

/**
 * Returns the text of a content block. Omits tool calls, except those that create a document, which is often the entire
 * answer.
 */
function getBlockText({ type, text, name = "", input }: z.infer<typeof blockSchema>): string {
  if (type === "text" || type === "voice_note") return text?.trim() ? text : "";
  const documentText =
    type === "tool_use" &&
    ["artifacts", "create_file"].includes(name) &&
    (input?.content ?? input?.file_text ?? input?.new_str);
  return documentText ? wrapInCodeFence(documentText, input?.language) : "";
}

function parseFragment(message: z.infer<typeof messageSchema>): MessageFragment {
  const { sender, content, attachments } = message;
  const isPrompt = /^(human|user)$/i.test(sender);
  // `message.text` can include hidden content, so it is used only if no block has a type in `SUPPORTED_BLOCK_TYPES`.
  const text = content.some(({ type = "" }) => SUPPORTED_BLOCK_TYPES.includes(type))
    ? content.map(getBlockText).filter(Boolean).join("\n\n")
    : (message.text ?? "");
  const filesWithoutContent = message.files.filter(
    (file) => !attachments.some(({ file_name }) => file_name === file.file_name),
  );
  return {
    role: isPrompt ? "user" : "assistant",
    text: isPrompt ? text : convertLegacyTags(text).trimStart(),
    createdAt: message.created_at,
    reasoning: content.flatMap(({ thinking }) => thinking || []).join("\n\n"),
    citations: content
      .flatMap(({ citations }) => citations)
      .flatMap(({ details, url = details?.url, title = details?.title ?? "" }) => (url ? { url, title } : [])),
    files: [
      ...attachments.map(({ file_name, extracted_content }) => ({
        name: file_name || "Pasted text.txt",
        extractedText: extracted_content,
      })),
      ...filesWithoutContent.map(({ file_name }) => ({ name: file_name || "file" })),
    ],
  };
}

export function parseClaudeConversation(value: unknown): ExternalConversation {
  const {
    uuid: key,
    name: title,
    created_at: createdAt,
    updated_at: updatedAt,
    chat_messages,
  } = conversationSchema.parse(value);
  const getMessageKey = (index: number) => chat_messages[index]?.uuid ?? String(index);
  return {
    source: "Claude",
    providerName: "Anthropic",
    key,
    title,
    createdAt,
    updatedAt,
    nodes: chat_messages.map((message, index) => ({
      key: getMessageKey(index),
      // Older exports have no `parent_message_uuid`, so the parent is the preceding message.
      parentKey: message.parent_message_uuid ?? getMessageKey(index - 1),
      fragment: parseFragment(message),
    })),
  };
}
