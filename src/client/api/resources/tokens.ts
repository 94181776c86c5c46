import type { AgentTokenWithSpend } from "@/protocol/agents";
import { defineJsonQuery, mutateResource } from "../query-client";

const TOKENS_PATH = "/api/tokens";

export const tokensQuery = defineJsonQuery<AgentTokenWithSpend[]>("tokens", TOKENS_PATH);

export const createToken = (body: { name?: string; dailyCapUsd: number | null }) =>
  mutateResource<{ token: string }>("tokens", TOKENS_PATH, { body });

export const updateToken = (id: string, body: { dailyCapUsd?: number | null; holding?: boolean; confirmed?: true }) =>
  mutateResource("tokens", `${TOKENS_PATH}/${id}`, { method: "PATCH", body });

export const revokeToken = (id: string) => mutateResource("tokens", `${TOKENS_PATH}/${id}`, { method: "DELETE" });
