import type { Cost, Spend, TokenCounts } from "./money";

export type ApiFormatName = "messages" | "responses" | "chat" | "ollama";

/** A content block of a message, independent of the API format. A tool call and its result have the same `id`. */
export type Block =
  | { kind: "text" | "reasoning" | "media"; text: string }
  | { kind: "call"; id: string; name: string; text: string }
  | { kind: "result"; id: string; text: string; failed?: boolean };

export interface ParsedMessage {
  role: string;
  blocks: Block[];
}

export interface ParsedPrompt {
  system: string;
  tools: { name: string; definition: string }[];
  messages: ParsedMessage[];
}

export const PROMPT_PARTS = ["system", "tools", "messages"] as const;
export type PromptSizes = Record<(typeof PROMPT_PARTS)[number], number>;

export const SECTIONS = [...PROMPT_PARTS, "response", "timing", "raw"] as const;
export type SectionName = (typeof SECTIONS)[number];

export const RAW_PARTS = ["request", "original", "response"] as const;
export type RawPart = (typeof RAW_PARTS)[number];

/** For each raw part, the types of credential that were masked in it. */
export type MaskedCredentials = Partial<Record<RawPart, string[]>>;

/** "held" awaits approval, "refused" never ran and cost nothing, and "cut" was aborted by the client. */
export type TurnStatus = "held" | "running" | "done" | "failed" | "refused" | "rejected" | "cut";

/** The first prompt component, in cache prefix order, that differs from the previous turn of the same request group. */
export type PrefixChange = "model" | "tools" | "system" | "history" | "idle";

export interface RecordedTurn {
  id: string;
  threadId: string;
  /** One-based index of the turn in its thread. */
  number: number;
  /** Identifies the turn's ledger entry. */
  generationId: string;
  /** The request group: `MAIN_REQUEST_GROUP`, a subagent id, or the request's purpose, such as "title". */
  lane: string;
  /** Id of the original turn, if this turn is a replay. */
  replayedId?: string;
  /** Id of the agent token that sent the request. Absent from turns recorded by release 0.1.0. */
  tokenId?: string;
  wire: ApiFormatName;
  modelId: string;
  windowTokens: number;
  status: TurnStatus;
  error: string | null;
  startedAt: number;
  heldMs: number | null;
  firstByteMs: number | null;
  durationMs: number | null;
  /** Estimated token count of each part of the prompt. */
  sizes: PromptSizes;
  toolCount: number;
  messageCount: number;
  systemHash: string;
  change: PrefixChange | null;
  /** `generationId` of the previous turn in the same request group that reached a model. */
  previousGenerationId: string | null;
  /** The names of the tools that the response called, or else the start of the response text. */
  label: string;
  bytes: Partial<Record<RawPart, number>>;
  /** Absent until the turn has been scanned for credentials. */
  maskedCredentials?: MaskedCredentials;
}

export interface Turn extends RecordedTurn {
  tokens: TokenCounts;
  /** Null if the request never reached a model. */
  cost: Cost | null;
  /** The number of tokens that were expected to be cache reads but were not, and their extra cost at catalog prices. */
  cacheMiss: { tokens: number; extraUsd: number } | null;
  /** False for a request that was rejected, or that ended before the owner approved it. */
  canReplay: boolean;
}

export interface RecordedThread {
  id: string;
  sourceId: string;
  title: string;
  starred: boolean;
  turnCount: number;
  /** Number of ended turns for which a model started a response. Each of them has a cost. */
  answeredTurnCount: number;
  lastAt: number;
  /** `tokenId` and `latestGenerationId` come from the newest turn in the main request group. */
  tokenId: string | null;
  latestGenerationId: string | null;
}

export interface XrayThread extends RecordedThread {
  spend: Spend;
  /** True if the thread's requests require approval, by a setting of the thread or of its token. */
  holding: boolean;
  /** Set if the thread's token requires approval for every request. */
  holdingToken?: { id: string; name: string };
}

export interface XraySource {
  id: string;
  name: string;
  client: string;
  threadCount: number;
}

export interface XrayOverview {
  sources: XraySource[];
  bytes: number;
}

export interface ThreadTurns {
  thread: XrayThread;
  /** Sorted from newest to oldest. */
  turns: Turn[];
}

export interface SystemVersion {
  turnId: string;
  number: number;
}

/** The content of a turn. Only the fields of the requested section are set. */
export interface TurnContent extends Partial<ParsedPrompt> {
  /**
   * `versions` lists the turns of the request group at which the system prompt changed. `earlierSystem` is the version
   * before this turn's.
   */
  versions?: SystemVersion[];
  earlierSystem?: string;
  /** Number of messages omitted before `messages`. */
  skipped?: number;
  reply?: Block[];
  raw?: Partial<Record<RawPart, string>>;
}

export interface XrayHit {
  path: string;
  title: string;
  number: number;
  snippet: string;
}

export const CHAT_SOURCE_ID = "chat";
export const MAIN_REQUEST_GROUP = "main";
export const AUXILIARY_REQUEST_GROUPS = ["title", "summary", "replay"];
export const TURNS_PER_PAGE = 200;
export const MAX_ROWS = 10_000;
export const INITIAL_MESSAGE_COUNT = 4;
export const RECORDING_RETENTION_DAYS = 14;
export const MAX_RECORDED_BYTES = 1e9;
