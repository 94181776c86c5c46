import type { Spend } from "./money";

export interface AgentToken {
  id: string;
  name: string;
  /** Daily budget in USD. Null if the token's requests are charged to the chat budget. */
  dailyCapUsd: number | null;
  /** True if every request of this token requires approval. */
  holding: boolean;
  createdAt: number;
  lastUsedAt: number | null;
  /**
   * False after a restore without an existing database, until the owner confirms the token. An unconfirmed token is
   * rejected.
   */
  confirmed: boolean;
}

export interface AgentTokenWithSpend extends AgentToken {
  spentToday: Spend;
}

export interface PendingApproval {
  id: string;
  name: string;
  modelId: string;
  /** The first characters of the request's last message. */
  excerpt: string;
  expiresAt: number;
}

/** A client process started by `spchat run`. */
export interface LaunchedClient {
  id: string;
  client: string;
  project: string;
  model: string;
  startedAt: number;
}

/**
 * Model and token limits for a client started by `spchat run`. `aliases` contains only aliases of models on the same
 * backend as `model`.
 */
export interface ClientConfiguration {
  model: string;
  windowTokens: number;
  answerTokens: number;
  aliases: Record<string, string>;
}

export const DEFAULT_TOKEN_CAP_USD = 10;
export const MAX_AGENT_BODY_BYTES = 50_000_000;
export const CLIENT_HEARTBEAT_INTERVAL_MS = 10_000;

export const AGENT_TOKEN_PREFIX = "spchat_";
