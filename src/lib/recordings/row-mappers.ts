import type { RecordedThread, XraySource } from "@/protocol/xray";

export interface SourceRow {
  source_id: string;
  source_name: string;
  client: string;
  thread_count: number;
  latest_at: number;
}

export interface ThreadRow {
  id: string;
  source_id: string;
  title: string;
  starred: number;
  last_at: number;
  turn_count: number;
  answered_turn_count: number;
  token_id: string | null;
  latest_generation_id: string | null;
}

export const toSource = (row: SourceRow): XraySource & { lastAt: number } => ({
  id: row.source_id,
  name: row.source_name,
  client: row.client,
  threadCount: row.thread_count,
  lastAt: row.latest_at,
});

export const toRecordedThread = (row: ThreadRow): RecordedThread => ({
  id: row.id,
  sourceId: row.source_id,
  title: row.title,
  starred: Boolean(row.starred),
  lastAt: row.last_at,
  turnCount: row.turn_count,
  answeredTurnCount: row.answered_turn_count,
  tokenId: row.token_id,
  latestGenerationId: row.latest_generation_id,
});
