import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { createApp } from "@/lib/app";
import { loadConfig } from "@/lib/core/config";
import { openDatabase } from "@/lib/db/database";
import { MODELS } from "../simulator/catalog";

const SILENT_LOGGER = { info() {}, warn() {}, error() {} };
const DEFAULT_MODEL = { id: MODELS.horizon, name: "Atlas: Horizon Pro", provider: "Atlas" };

export const createServices = (server, db) =>
  createApp(loadConfig(server.env, join(server.homeDirectory, ".env")), db, SILENT_LOGGER);

/**
 * Calls `callback` with the app's services, in one transaction on the database of `server`. Used to seed data that
 * would be too slow to create over HTTP.
 */
export function withServices(server, callback) {
  const db = openDatabase(server.dataDir);
  try {
    const app = createServices(server, db);
    return db.transaction(() => callback(app));
  } finally {
    db.$client.close();
  }
}

/**
 * Inserts a conversation with its generations and ledger entries. `texts` alternate between user and assistant
 * messages.
 */
export function addConversation(app, title, texts, model = DEFAULT_MODEL) {
  const conversationId = randomUUID();
  app.conversations.create(conversationId, title);
  app.searchIndex.indexTitle(conversationId, title);
  const ids = [];
  let parent = null;
  for (const [depth, text] of texts.entries()) {
    parent = app.messageTree.add({
      id: randomUUID(),
      conversationId,
      parent,
      role: depth % 2 ? "assistant" : "user",
      text,
    });
    app.searchIndex.indexMessage(parent);
    ids.push(parent.id);
    if (depth % 2 === 0) continue;
    app.generations.create(parent.id, conversationId, model);
    app.generations.update(parent.id, { status: "completed", finishReason: "stop" });
    const ledgerEntry = app.ledger.open({
      generationId: parent.id,
      conversationId,
      modelId: model.id,
      modelName: model.name,
      provider: model.provider,
    });
    app.ledger.update(ledgerEntry, {
      promptTokens: 900,
      completionTokens: parent.tokens,
      totalTokens: 900 + parent.tokens,
      reportedCostUsd: 0.004,
      endedAt: Date.now(),
    });
  }
  app.conversations.commit(conversationId, {
    leafId: parent.id,
    modelId: model.id,
    modelName: model.name.split(": ").at(-1),
  });
  return { conversationId, ids, leafId: parent.id };
}

export const seedConversation = (server, title, texts) =>
  withServices(server, (app) => addConversation(app, title, texts));
