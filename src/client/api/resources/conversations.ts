import type { ContextPreview } from "@/protocol/context-preview";
import type { FindMatch, OutlineEntry } from "@/protocol/conversation";
import type { SearchHit } from "@/protocol/search";
import { defineJsonQuery } from "../query-client";

const SEARCH_DEBOUNCE_MS = 70;
const FIND_DEBOUNCE_MS = 120;
const CONTEXT_PREVIEW_DEBOUNCE_MS = 250;

export const getSearchQuery = (query: string, limit: number) =>
  defineJsonQuery<{ hits: SearchHit[] }>("search", "/api/search", {
    body: { query, limit },
    debounceMs: SEARCH_DEBOUNCE_MS,
  });

/** Defines the query for the matches of `query` on the displayed branch, which ends at `leafId`. */
export const getFindQuery = (conversationId: string, leafId: string | null | undefined, query: string) =>
  defineJsonQuery<{ matches: FindMatch[] }>("search", `/api/conversations/${conversationId}/find`, {
    body: { query },
    debounceMs: FIND_DEBOUNCE_MS,
    dependencies: leafId,
  });

export const getOutlineQuery = (conversationId: string) =>
  defineJsonQuery<{ prompts: OutlineEntry[] }>("conversation", `/api/conversations/${conversationId}/outline`);

export const getReasoningQuery = (generationId: string) =>
  defineJsonQuery<{ reasoning: string }>("conversation", `/api/generations/${generationId}/reasoning`);

export const getContextPreviewQuery = (body: object, dependencies: unknown[]) =>
  defineJsonQuery<ContextPreview>("context", "/api/context", {
    body,
    debounceMs: CONTEXT_PREVIEW_DEBOUNCE_MS,
    dependencies,
  });
