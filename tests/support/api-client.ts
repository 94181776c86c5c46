import { randomUUID } from "node:crypto";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { MODELS } from "../simulator/catalog";
import { PASSWORD } from "./app-server";

/** Reads a stream of server-sent events on demand. */
export class EventStreamReader {
  readonly events = [];
  readonly comments = [];
  private readonly reader;

  constructor(readonly response: Response) {
    const parser = new EventSourceParserStream({ onComment: (comment) => this.comments.push(comment) });
    this.reader = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(parser).getReader();
  }

  get id() {
    return this.events[0].generationId;
  }

  get lastEvent() {
    return this.events.at(-1);
  }

  get text() {
    return this.joinEventText("content.delta");
  }

  joinEventText(type) {
    return this.events.map((event) => (event.type === type ? event.text : "")).join("");
  }

  /** Reads events until `predicate` returns true. Returns false if the stream ends first. */
  async waitUntil(predicate) {
    while (!predicate(this)) {
      const { done, value } = await this.reader.read();
      if (done) return false;
      this.events.push(JSON.parse(value.data));
    }
    return true;
  }

  async waitForText(text) {
    if (!(await this.waitUntil(() => this.text.includes(text))))
      throw new Error(`The stream ended with ${JSON.stringify(this.lastEvent)}`);
    return this;
  }

  async waitForEnd() {
    await this.waitUntil(() => false);
    return this;
  }

  disconnect() {
    return this.reader.cancel();
  }
}

const buildCookieHeader = (response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

export const buildChatRequest = (text, overrides = {}) => ({
  conversationId: randomUUID(),
  messageId: randomUUID(),
  parentId: null,
  model: MODELS.swift,
  text,
  ...overrides,
});

/** HTTP client for the app's public API. Each instance represents one of the owner's devices. */
export class ApiClient {
  cookie = "";

  constructor(readonly server) {}

  static async signIn(server) {
    const client = new ApiClient(server);
    const response = await client.fetch("/login/password", { body: { password: PASSWORD } });
    if (!response.ok) throw new Error(await response.text());
    client.cookie = buildCookieHeader(response);
    return client;
  }

  fetch(path, { body, method = body === undefined ? "GET" : "POST", headers = {}, ...options } = {}) {
    const origin = this.server.env.PUBLIC_URL ?? this.server.url;
    const isRawBody =
      body === undefined || typeof body === "string" || body instanceof Uint8Array || body instanceof ReadableStream;
    return fetch(this.server.url + path, {
      method,
      redirect: "manual",
      headers: { origin, cookie: this.cookie, "content-type": "application/json", ...headers },
      body: isRawBody ? body : JSON.stringify(body),
      ...options,
    });
  }

  /** Returns the parsed response body, or undefined for status 204. Throws if the status is not 2xx. */
  async fetchJson(path, options) {
    const response = await this.fetch(path, options);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }

  async fetchError(path, options) {
    const response = await this.fetch(path, options);
    return { status: response.status, ...(await response.json()).error };
  }

  /** Opens the event stream at `path` and resolves after its first event. */
  async openStream(path, options) {
    const response = await this.fetch(path, options);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    const eventStream = new EventStreamReader(response);
    await eventStream.waitUntil(({ events }) => events.length > 0);
    return eventStream;
  }

  async send(text, overrides = {}) {
    const request = buildChatRequest(text, overrides);
    return Object.assign(await this.openStream("/api/chat", { body: request }), { request });
  }

  async sendAndWait(text, overrides = {}) {
    return (await this.send(text, overrides)).waitForEnd();
  }

  /** Sends `text` as a child of `answer`, and waits for the end of the stream. */
  sendFollowUp(answer, text, overrides = {}) {
    const { conversationId, model } = answer.request;
    return this.sendAndWait(text, { conversationId, model, parentId: answer.id, ...overrides });
  }

  async regenerate(answer, model = answer.request.model) {
    const body = { promptId: answer.request.messageId, answerId: randomUUID(), model };
    return Object.assign(await (await this.openStream("/api/chat/regenerate", { body })).waitForEnd(), {
      request: { ...answer.request, model },
    });
  }

  updateSettings(changes) {
    return this.fetchJson("/api/settings", { method: "PATCH", body: changes });
  }

  uploadFile(name, bytes) {
    return this.fetchJson("/api/files", {
      body: Buffer.from(bytes),
      headers: { "x-file-name": encodeURIComponent(name) },
    });
  }

  subscribeToGeneration(id) {
    return this.openStream(`/api/generations/${id}/events`);
  }

  cancelGeneration(id) {
    return this.fetchJson(`/api/generations/${id}/cancel`, { method: "POST" });
  }

  getConversation(answer) {
    return this.fetchJson(`/api/conversations/${answer.request.conversationId}`);
  }

  /** Fetches the currently stored message of `answer` from the server. */
  async fetchMessage(answer) {
    return (await this.getConversation(answer)).messages.find(({ id }) => id === answer.id);
  }
}
