import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { AGENT_API_FORMATS, getLastMessageText, sendAgentResponse } from "./agent-api-formats";
import {
  applyOutputLimit,
  computeFullUsage,
  type Host,
  PREMIUM_HOST,
  selectHost,
  STANDARD_HOST,
  summarizeKeyUsage,
} from "./billing";
import { createMockCatalog, MODELS } from "./catalog";
import { sendCompletion, type MockResponse } from "./completion";
import { KEEP_ALIVE_OPTIONS } from "./server-options";
import { createErrorResponse, HTTP_ERROR_RESPONSES } from "./failures";
import { PromptCache } from "./prompt-cache";
import { countJsonTokens, countPromptTokens, findValidationError, getMessageText } from "./request-validation";
import { logExchange, type Exchange } from "./traffic-log";
import { UNUSED_GENERATION_FIELDS, UNUSED_KEY_FIELDS } from "./unused-fields";

export const SIMULATOR_KEY = "sk-or-v1-simulated0123456789abcdef0123456789abcdef";

const MAX_BODY_BYTES = 6_000_000;

const getCallCostUsd = ({ usage }) =>
  usage ? usage.cost + (usage.is_byok ? usage.cost_details.upstream_inference_cost : 0) : 0;

function sendResponse(response, { status = 200, body, headers = {} }) {
  const isJson = typeof body !== "string";
  response.writeHead(status, { "content-type": isJson ? "application/json" : "text/html", ...headers });
  response.end(isJson ? JSON.stringify(body) : body);
}

/** A mock OpenRouter server that listens for HTTP on the loopback interface. */
export class Simulator {
  url = "";
  private readonly defaultCatalog = createMockCatalog();
  catalog: unknown[] = this.defaultCatalog;
  /** If set, overrides the response of `/models`. */
  catalogResponse: { status: number; body: unknown } | undefined;
  balanceUsd = Infinity;
  /** Time after the end of a request during which `/generation` returns 404 for it. */
  costReportDelayMs = 0;
  /** Time after the end of a request until `/key` includes its cost. */
  keyUsageDelayMs = 0;
  /** If set, overrides the response of `/key`. */
  keyResponse: { status: number; body: unknown } | undefined;
  /**
   * The hosts of every model, in order of preference. A request is served by the first host that its `provider` field
   * allows.
   */
  hosts: Host[] = [STANDARD_HOST, PREMIUM_HOST];
  /** All chat requests received, including rejected requests. */
  readonly calls = [];
  /** Returns the response to a request that matches no queued response. */
  createDefaultResponse = (prompt: string, _body?): MockResponse => ({ text: `You said: ${prompt.slice(0, 200)}` });
  createAuxiliaryResponse = ({ auxiliaryTask, prompt }): MockResponse => ({
    text:
      auxiliaryTask === "Write a title"
        ? `"${/User: (.{0,30})/.exec(prompt)?.[1]}."`
        : `A summary of ${prompt.length} characters.`,
  });
  private readonly externalCharges = [];
  private readonly cache = new PromptCache();
  private readonly queuedResponses: { prompt?: string; mockResponse: MockResponse; resolve: (call) => void }[] = [];
  private readonly server = createServer(
    KEEP_ALIVE_OPTIONS,
    (request, response) =>
      void this.handleRequest(request, response).catch(() =>
        response.headersSent
          ? response.destroy()
          : sendResponse(response, createErrorResponse(400, "The request is malformed.")),
      ),
  );

  async start(port = 0) {
    await once(this.server.listen(port, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}/api/v1`;
    return this;
  }

  async stop() {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  /**
   * Queues `mockResponse` for the next request, or for the next request with `prompt` if given. Resolves with the call
   * when that request arrives.
   */
  enqueueResponse(mockResponse: MockResponse, prompt?: string) {
    return new Promise((resolve) => this.queuedResponses.push({ prompt, mockResponse, resolve }));
  }

  findCalls(prompt: string) {
    return this.calls.filter((call) => call.prompt === prompt);
  }

  getBilledUsd(calls = this.calls) {
    return calls.reduce((sum, call) => sum + getCallCostUsd(call), 0);
  }

  /** Adds `costUsd` to the key's usage, as if another program had made a request with the key. */
  addExternalUsage(costUsd: number) {
    this.externalCharges.push({ at: Date.now(), usd: costUsd, byokUsd: 0 });
  }

  private async handleRequest(request, response) {
    const url = new URL(request.url, this.url);
    const path = url.pathname.replace(/^(\/api)?\/v1/, "");
    // CORS is needed because the benchmarks' reference pages call the simulator from a browser.
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "authorization");
    if (request.method === "OPTIONS") return response.end();
    const exchange = logExchange(path, response);
    exchange.shouldValidateResponse =
      path === "/models"
        ? !this.catalogResponse && this.catalog === this.defaultCatalog
        : !(path === "/key" && this.keyResponse);
    if (path === "/models") {
      const body = { data: this.catalog, total_count: this.catalog.length, links: { next: null } };
      return sendResponse(response, this.catalogResponse ?? { body });
    }
    if (request.headers.authorization !== `Bearer ${SIMULATOR_KEY}`)
      return sendResponse(response, HTTP_ERROR_RESPONSES["bad-key"]);
    if (path === "/key") return sendResponse(response, this.keyResponse ?? { body: { data: this.describeKey() } });
    if (path === "/generation") return sendResponse(response, this.describeGeneration(url.searchParams.get("id")));
    if (path === "/chat/completions" || path in AGENT_API_FORMATS)
      return this.handleChatRequest(path, request, response, exchange);
    sendResponse(response, createErrorResponse(404, "Not Found"));
  }

  private describeKey() {
    const charges = this.calls
      .filter(({ usage, endedAt }) => usage && endedAt + this.keyUsageDelayMs <= Date.now())
      .map((call) => ({ at: call.endedAt, usd: call.usage.cost, byokUsd: getCallCostUsd(call) - call.usage.cost }));
    const keyUsage = summarizeKeyUsage([...charges, ...this.externalCharges]);
    const limits = { limit: 50, limit_remaining: 50 - keyUsage.usage_monthly, limit_reset: "monthly" };
    return {
      ...UNUSED_KEY_FIELDS,
      label: SIMULATOR_KEY.slice(0, 14),
      ...limits,
      ...keyUsage,
      is_management_key: false,
    };
  }

  private describeGeneration(id) {
    const call = this.calls.find((candidate) => candidate.id === id && candidate.accepted);
    if (!call?.endedAt || Date.now() - call.endedAt < this.costReportDelayMs)
      return createErrorResponse(404, `Generation ${id} not found`);
    const { usage } = call;
    const data = {
      ...UNUSED_GENERATION_FIELDS,
      id,
      created_at: new Date(call.startedAt).toISOString(),
      model: call.body.model,
      usage: usage?.cost ?? 0,
      provider_name: call.host.name,
      total_cost: usage?.cost ?? 0,
      is_byok: usage?.is_byok ?? false,
      upstream_inference_cost: usage?.cost_details.upstream_inference_cost ?? 0,
      // `tokens_prompt` and `tokens_completion` use a different tokenizer. The app must read the `native_tokens_*`
      // fields instead.
      tokens_prompt: 1,
      tokens_completion: 1,
      native_tokens_prompt: usage?.prompt_tokens ?? null,
      native_tokens_completion: usage?.completion_tokens ?? null,
      native_tokens_reasoning: usage?.completion_tokens_details.reasoning_tokens ?? null,
      native_tokens_cached: usage?.prompt_tokens_details.cached_tokens ?? null,
    };
    return { body: { data } };
  }

  private async handleChatRequest(path, request, response, exchange: Exchange) {
    const rawBody = await readText(request);
    exchange.requestBody = rawBody;
    const body = JSON.parse(rawBody);
    const isAgentFormat = path in AGENT_API_FORMATS;
    const prompt = isAgentFormat ? getLastMessageText(body) : getMessageText(body.messages?.at(-1) ?? {});
    const call = {
      id: `gen-sim-${this.calls.length}`,
      url: request.url,
      headers: request.headers,
      raw: rawBody,
      body,
      prompt,
      sentText: "",
      sentReasoning: "",
      timeline: [],
      startedAt: Date.now(),
    };
    // Title and summary requests are sent in the background, so they must not consume a queued response.
    call.auxiliaryTask = /^(Write a title|Summarize this)/.exec(getMessageText(body.messages?.[0] ?? {}))?.[1];
    call.released = new Promise((resolve) => (call.release = resolve));
    call.closed = once(response, "close").then(() => ({ at: Date.now(), aborted: !response.writableFinished }));
    this.calls.push(call);

    const findModel = (id) => this.catalog.find((model) => model?.id === id);
    const queueIndex = this.queuedResponses.findIndex(
      (entry) => !call.auxiliaryTask && (entry.prompt ?? prompt) === prompt,
    );
    const [queuedResponse] = queueIndex < 0 ? [] : this.queuedResponses.splice(queueIndex, 1);
    const untruncatedResponse =
      queuedResponse?.mockResponse ??
      (call.auxiliaryTask ? this.createAuxiliaryResponse(call) : this.createDefaultResponse(prompt, body));
    queuedResponse?.resolve(call);
    exchange.shouldValidateResponse =
      !untruncatedResponse.raw && !untruncatedResponse.streamFailure && !untruncatedResponse.reportedUsage;

    const model = findModel(
      untruncatedResponse.servedModel ?? (body.model === MODELS.router ? MODELS.swift : body.model),
    );
    const mockResponse = model ? applyOutputLimit(untruncatedResponse, body, model) : untruncatedResponse;
    const routingError =
      model && !mockResponse.raw ? this.assignHost(call, model, mockResponse, isAgentFormat) : undefined;
    const errorResponse =
      (rawBody.length > MAX_BODY_BYTES ? HTTP_ERROR_RESPONSES["too-large"] : undefined) ??
      routingError ??
      HTTP_ERROR_RESPONSES[mockResponse.errorResponse] ??
      mockResponse.errorResponse ??
      (mockResponse.raw || (isAgentFormat && findModel(body.model))
        ? undefined
        : findValidationError(body, findModel(body.model), this.balanceUsd));
    if (errorResponse) {
      call.errorResponse = errorResponse;
      sendResponse(response, errorResponse);
    } else if (mockResponse.raw) {
      response.writeHead(mockResponse.raw.status, { "content-type": mockResponse.raw.contentType });
      for (const chunk of mockResponse.raw.pieces)
        await new Promise((resolve) => response.write(chunk, resolve)).then(() => nextTurn());
      response.end();
    } else {
      call.cache = mockResponse.cache
        ? { [mockResponse.cache === "hit" ? "cachedTokens" : "writtenTokens"]: Math.floor(call.promptTokens * 0.95) }
        : this.cache.lookUpAndStore(call, findModel(body.model), !isAgentFormat);
      await (isAgentFormat
        ? sendAgentResponse(path, call, response, mockResponse, model)
        : sendCompletion(call, response, mockResponse, model));
    }
    if (mockResponse.billInFull && call.host) call.usage = computeFullUsage(call, model, mockResponse);
    call.endedAt = Date.now();
  }

  /** Sets `call.promptTokens` and `call.host`. Returns the 404 response if the request allows no host. */
  private assignHost(call, model, mockResponse: MockResponse, isAgentFormat: boolean) {
    const { body } = call;
    const { system, instructions, tools, messages = [], input } = body;
    call.promptTokens = isAgentFormat
      ? countJsonTokens({ system, instructions, tools, messages, input }, body, model)
      : countPromptTokens({ ...body, messages }, model);
    const { host, error } = selectHost(mockResponse.hosts ?? this.hosts, body, model, call.promptTokens);
    call.host = host;
    return error ? createErrorResponse(404, error) : undefined;
  }
}
