import type {
  RawPart,
  SectionName,
  ThreadTurns,
  Turn,
  TurnContent,
  XrayHit,
  XrayOverview,
  XrayThread,
} from "@/protocol/xray";
import { fetchJson } from "../http-client";
import { defineJsonQuery, invalidateResourceWhenIdle } from "../query-client";
import { retryWithBackoff } from "../retry";

const SEARCH_DEBOUNCE_MS = 200;

const getThreadListUrl = (sourceId: string, limit: number) => `/api/xray/threads?source=${sourceId}&limit=${limit}`;
const getThreadUrl = (id: string) => `/api/xray/threads/${id}`;
const getTurnUrl = (id: string) => `/api/xray/turns/${id}`;

export const getThreadExportUrl = (id: string) => `${getThreadUrl(id)}/export`;
export const getRawTurnUrl = (id: string, part: RawPart) => `${getTurnUrl(id)}/raw?part=${part}`;

export const recordingOverviewQuery = defineJsonQuery<XrayOverview>("recordings", "/api/xray");

export const getThreadListQuery = (sourceId: string, limit: number) =>
  defineJsonQuery<XrayThread[]>("recordings", getThreadListUrl(sourceId, limit));

export const getThreadTurnsQuery = (id: string, limit: number) =>
  defineJsonQuery<ThreadTurns>("recordings", `${getThreadUrl(id)}?limit=${limit}`);

export const getTurnQuery = (id: string) => defineJsonQuery<{ turn: Turn }>("recordings", getTurnUrl(id));

// The "recordingSnapshot" queries are not refetched when the recordings change.
export const getLatestThreadQuery = (sourceId: string) =>
  defineJsonQuery<XrayThread[]>("recordingSnapshot", getThreadListUrl(sourceId, 1));

export const getTurnContentQuery = ({ id, status }: Turn, section: SectionName, limit: number) =>
  defineJsonQuery<TurnContent>("recordingSnapshot", `${getTurnUrl(id)}/content?section=${section}&limit=${limit}`, {
    dependencies: status,
  });

export const getRecordingSearchQuery = (query: string) =>
  defineJsonQuery<XrayHit[]>("search", "/api/xray/search", { body: { query }, debounceMs: SEARCH_DEBOUNCE_MS });

export const invalidateRecordings = () => invalidateResourceWhenIdle("recordings");

export const updateThread = (id: string, body: { starred?: boolean; holding?: boolean }) =>
  fetchJson(getThreadUrl(id), { method: "PATCH", body }).then(invalidateRecordings);

export const deleteThread = (id: string) =>
  fetchJson(getThreadUrl(id), { method: "DELETE" }).then(invalidateRecordings);

export const cancelTurn = (id: string) => fetchJson(getTurnUrl(id), { method: "DELETE" });

/** Replays the turn `turnId` on `modelId`, and resolves with the new turn's id, which makes a retry idempotent. */
export async function replayTurn(turnId: string, modelId: string): Promise<string> {
  const id = crypto.randomUUID();
  await retryWithBackoff(() => fetchJson(`${getTurnUrl(turnId)}/replay`, { body: { id, model: modelId } }));
  return id;
}
