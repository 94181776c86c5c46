// Builders of synthetic exports in the ChatGPT and Claude formats.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";

export const START_SECONDS = 1_700_000_000;

/**
 * Builds a ChatGPT conversation. Each of `nodes` is `[id, parentId, role, text or content, extra message fields]`.
 * Nodes have no `children`, as in exports from 2026.
 */
export function buildChatGptChat(title, nodes, overrides = {}) {
  const mapping = { root: { id: "root", parent: null, message: null } };
  for (const [index, [id, parent, role, content, fields]] of nodes.entries()) {
    const message = {
      ...{ id, author: { role }, create_time: START_SECONDS + index * 60.5, recipient: "all" },
      content: typeof content === "string" ? { content_type: "text", parts: [content] } : content,
      ...fields,
    };
    mapping[id] = { id, parent: parent ?? "root", message };
  }
  const timestamps = { create_time: START_SECONDS, update_time: START_SECONDS + nodes.length * 61 };
  return {
    title,
    conversation_id: `chat-${title}`,
    ...timestamps,
    mapping,
    current_node: nodes.at(-1)?.[0],
    default_model_slug: "house-model",
    ...overrides,
  };
}

/** Builds a ChatGPT conversation without branches. `texts` alternate between user and assistant messages. */
export const buildLinearChatGptChat = (title, texts, overrides = {}) =>
  buildChatGptChat(
    title,
    texts.map((text, index) => [`n${index}`, index ? `n${index - 1}` : null, index % 2 ? "assistant" : "user", text]),
    overrides,
  );

/** Builds a Claude conversation. Each of `messages` is `[uuid, sender, text, extra fields]`. */
export function buildClaudeChat(name, messages) {
  const formatTimestamp = (index) => new Date((START_SECONDS + index * 60) * 1000).toISOString().replace("Z", "123Z");
  return {
    ...{ uuid: `chat-${name}`, name, created_at: formatTimestamp(0), updated_at: formatTimestamp(messages.length) },
    chat_messages: messages.map(([uuid, sender, text, overrides], index) => ({
      uuid,
      sender,
      text,
      created_at: formatTimestamp(index),
      ...overrides,
    })),
  };
}

const toBytes = (content) =>
  content instanceof Uint8Array
    ? content
    : Buffer.from(typeof content === "string" ? content : JSON.stringify(content));

export const createZip = (entries) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(entries).map(([name, content]) => [name, toBytes(content)]))));

export function runImport(server, content, name = randomUUID()) {
  writeFileSync(join(server.homeDirectory, name), toBytes(content));
  return server.runCli(["import", name]);
}

/** Returns all rows that an export or a backup must restore, without the `seq` and `revision` counters. */
export function readHistorySnapshot(server) {
  const selectRows = (query) => server.runSql(query).map(({ seq: _seq, revision: _revision, ...row }) => row);
  return {
    conversations: selectRows("select * from conversations where deleted_at is null order by id"),
    messages: selectRows(
      "select m.* from messages m join conversations c on c.id = conversation_id where deleted_at is null order by c.id, m.seq",
    ),
    generations: selectRows(
      "select g.* from generations g join conversations c on c.id = conversation_id where deleted_at is null order by g.id",
    ),
    files: selectRows(
      "select message_id, name, id, kind, media_type, bytes, tokens, width, height, parsed, text from message_files join files on id = file_id order by 1, 2",
    ),
    summaries: selectRows("select * from summaries order by message_id"),
    ledger: selectRows("select * from generation_usage order by id"),
  };
}
