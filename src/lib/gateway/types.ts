import type { IncomingMessage } from "node:http";
import type { Role } from "@/protocol/conversation";
import type { NormalizedAIError } from "@/protocol/errors";
import type { FinishReason } from "@/protocol/generation";
import type { ModelDefinition } from "@/protocol/models";
import type { TokenCounts } from "@/protocol/money";
import type { CitationEvent, TextDelta, ToolEvent, UsageEvent } from "@/protocol/stream-events";
import type { ApiFormatName } from "@/protocol/xray";
import type { HttpRequestOptions } from "./http-transport";

export interface ModelMessageFile {
  id: string;
  kind: "image" | "pdf";
  name: string;
  mediaType: string;
  path: string;
  /** True for a PDF if the model has no native PDF input. */
  needsParsing: boolean;
}

export interface ModelMessage {
  role: Role | "system";
  text: string;
  files?: ModelMessageFile[];
}

export interface Routing {
  /** "deny" excludes hosts that retain or train on prompts. */
  dataCollection: "allow" | "deny";
  /**
   * Maximum USD per token; hosts with higher prices are excluded. Set only if a budget cap applies, which also limits
   * web searches.
   */
  priceCeiling?: { prompt: number; completion: number };
  /** Cumulative cost in USD at which upstream must end the web search loop. */
  searchLoopLimitUsd?: number;
  order?: string[];
  allowFallbacks?: boolean;
  sort?: "price" | "throughput" | "latency";
}

export interface SearchFactors {
  /**
   * "once": one search precedes the only model call. "loop": OpenRouter calls the model again after each search, each
   * time with the full output limit. "native": the host runs the loop within one output limit.
   */
  mode: "once" | "loop" | "native";
  count: number;
}

/** Receives the raw request and response bytes, for recording. */
export interface TrafficObserver {
  onRequestBody(apiFormat: ApiFormatName, body: Buffer): void;
  onResponseChunk(chunk: Buffer): void;
}

export interface GenerationRequest {
  modelId: string;
  messages: ModelMessage[];
  maxTokens: number;
  effort?: string;
  temperature?: number;
  /**
   * With "tool", the model decides whether to search. With "once", for models without tool support, one search precedes
   * the model call.
   */
  webSearch?: "tool" | "once";
  generatesImages?: boolean;
  /**
   * Set if later requests will repeat this request's prefix. `explicit` is for models that cache only at explicit
   * breakpoints.
   */
  caching?: { sessionId: string; explicit: boolean };
  routing: Routing;
  observer?: TrafficObserver;
  /** Called when the connection is established. No data is sent before that, so the request cannot have been billed. */
  onConnected?: () => void;
  /** Aborting closes the upstream connection, which is the only way to stop billing. */
  signal: AbortSignal;
}

export type HostExclusion = "price" | "data-policy";

export interface GatewayFailure extends NormalizedAIError {
  /** Set if a routing filter excluded every host of the model. */
  hostExclusion?: HostExclusion;
  /** False only if upstream rejected the request or never received it. */
  mayBeBilled: boolean;
  retryAfterMs?: number;
  /** The highest output token limit that the credit balance covers, if upstream reports it. */
  affordableTokens?: number;
  /** The exception that caused a connection failure. Used only for logging. */
  cause?: unknown;
}

/**
 * An event of `ChatGateway.stream`. The stream never throws: its last event is `end` or `failure`, unless `signal`
 * aborts.
 */
export type GatewayEvent =
  /** Upstream accepted the request. Emitted again whenever the id, model or host changes. */
  | { type: "accepted"; upstreamId?: string; servedModelId?: string; host?: string }
  | TextDelta
  | ToolEvent
  | CitationEvent
  | { type: "image"; bytes: Buffer }
  | { type: "file.parsed"; name: string; text: string }
  | UsageEvent
  | { type: "end"; finishReason: FinishReason }
  | { type: "failure"; failure: GatewayFailure };

/** The final cost and token counts that upstream reports for one request. */
export interface ReportedCost {
  costUsd: number;
  tokens: TokenCounts;
  host?: string;
}

/**
 * Usage of the API key by all applications, including the amounts billed to BYOK (bring your own key) provider keys.
 */
export interface KeyUsageTotals {
  totalUsd: number;
  hasByokUsage: boolean;
  /** `todayUsd` and `monthUsd` cover the current UTC day and month. */
  todayUsd?: number;
  monthUsd?: number;
}

export interface ChatGateway {
  stream(request: GenerationRequest): AsyncIterable<GatewayEvent>;
}

/** Returns the parsed top-level member `key` of a client's request body. */
export type BodyMemberReader = (key: string) => unknown;

export interface ForwardedResponse {
  response: IncomingMessage;
  /** The id of upstream's cost record, if a response header has one. */
  upstreamId?: string;
}

/** Sends requests that a client wrote in a vendor's API format. */
export interface ForwardingGateway {
  /** Sends a request to `path`, which is relative to `/v1`. Resolves when the response headers arrive. */
  forward(path: string, options: HttpRequestOptions): Promise<ForwardedResponse>;
  /** Returns the body members that select `modelId` and apply `routing`. */
  buildRequestOverrides(modelId: string, routing: Routing, readMember: BodyMemberReader): Record<string, unknown>;
  /**
   * Returns the effective context window of forwarded requests. Implemented only by a backend that silently truncates
   * longer prompts.
   */
  fetchWindowTokens?(modelId: string, signal: AbortSignal): Promise<number>;
}

export interface ModelListGateway {
  /** Fetches the backend's models. Throws an `AppError` if the request fails. */
  listModels(): Promise<ModelDefinition[]>;
}

export interface BillingGateway {
  /** Fetches the final cost of the request `upstreamId`. Resolves with null if upstream has no record of it yet. */
  fetchReportedCost(upstreamId: string): Promise<ReportedCost | null>;
  fetchKeyUsageTotals(): Promise<KeyUsageTotals>;
}

/** The gateways that every backend has. Only the cloud backend also has a `BillingGateway`. */
export interface Backend {
  chat: ChatGateway;
  forwarding: ForwardingGateway;
  modelList: ModelListGateway;
}
