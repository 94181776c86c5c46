import { setImmediate as yieldToStreams } from "node:timers/promises";
import { formatCost } from "@/protocol/format";
import type { ExportFormat } from "@/protocol/import-export";
import { isPermitted } from "@/protocol/conversation-policy";
import type { ConversationRow } from "../conversations/tables";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { getEntryCost, Ledger } from "../usage/ledger";
import type { LedgerEntry } from "../usage/tables";
import type { ExportedMessage } from "./export-format";
import { ExportReader, splitConversation } from "./export-reader";

const MESSAGES_PER_CHUNK = 200;

/** Collapses whitespace and escapes Markdown syntax in `text`, a title or a name. */
const escapeMarkdown = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#|~$&]/g, "\\$&");
const formatUtcTime = (timeMs: number) => `${new Date(timeMs).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** Closes an unterminated code fence in `text`, which would otherwise extend over the following messages. */
function closeOpenFence(text: string): string {
  let openFence: string | undefined;
  for (const [, fence = "", infoString = ""] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (!openFence && !(fence.startsWith("`") && infoString.includes("`"))) openFence = fence;
    else if (openFence && fence.startsWith(openFence) && !infoString.trim()) openFence = undefined;
  }
  return openFence ? `${text}\n${openFence}` : text;
}

const getBilledGenerationId = ({ id, generation }: ExportedMessage) => generation?.originId ?? id;

function formatMessageSection(
  { role, text, createdAt, files, generation }: ExportedMessage,
  ledgerEntry: LedgerEntry | undefined,
): string {
  const costLabel =
    generation && (generation.importedFrom ? `from ${generation.importedFrom}` : formatCost(getEntryCost(ledgerEntry)));
  const statusLabel =
    generation &&
    (generation.finishReason === "length" ? "cut off" : generation.status !== "completed" && generation.status);
  const sourceLines = (generation?.citations ?? []).map(
    ({ url, title }, index) => `${index + 1}. ${escapeMarkdown(title)} <${url.replace(/[\s<>]/g, encodeURIComponent)}>`,
  );
  return [
    `## ${escapeMarkdown(role === "user" ? "You" : (generation?.modelName ?? "Answer"))}`,
    `_${[formatUtcTime(createdAt), costLabel, statusLabel].filter(Boolean).join(" · ")}_`,
    closeOpenFence(text),
    files.length > 0 && `Files: ${files.map(({ name }) => escapeMarkdown(name)).join(", ")}`,
    sourceLines.length > 0 && `Sources:\n\n${sourceLines.join("\n")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/**
 * Returns the conversation as text chunks. Markdown contains only the active branch. JSON contains every branch with
 * its ledger entries, and can be imported.
 */
export function exportConversation(db: Database, row: ConversationRow, format: ExportFormat): AsyncGenerator<string> {
  if (!isPermitted("export", row))
    throw new AppError("INVALID_REQUEST", "A temporary conversation cannot be exported.");
  return generateExportChunks(db, row, format);
}

async function* generateExportChunks(db: Database, row: ConversationRow, format: ExportFormat): AsyncGenerator<string> {
  const reader = new ExportReader(db);
  const conversation = reader.readConversation(row);
  if (format === "json") {
    const parts = splitConversation({ ...conversation, ledger: reader.listLedgerEntries(conversation) });
    return yield `${JSON.stringify(parts.length === 1 ? parts[0] : parts, null, 2)}\n`;
  }

  const messagesById = new Map<string | null, ExportedMessage>(
    conversation.messages.map((message) => [message.id, message]),
  );
  const activePath: ExportedMessage[] = [];
  for (let message = messagesById.get(row.leafId); message; message = messagesById.get(message.parentId))
    activePath.push(message);
  activePath.reverse();

  const ledger = new Ledger(db);
  yield `# ${escapeMarkdown(row.title)}\n`;
  while (activePath.length > 0) {
    const messages = activePath.splice(0, MESSAGES_PER_CHUNK);
    const ledgerEntries = ledger.findLatestEntries(messages.map(getBilledGenerationId));
    yield messages
      .map((message) => `\n${formatMessageSection(message, ledgerEntries.get(getBilledGenerationId(message)))}\n`)
      .join("");
    await yieldToStreams();
  }
}
