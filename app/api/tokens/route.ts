import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { capSchema, nameSchema } from "@/lib/settings/schema";
import type { AgentTokenWithSpend } from "@/protocol/agents";

export const GET = createAuthenticatedRoute(({ app }): AgentTokenWithSpend[] =>
  app.tokens.list().map((token) => ({ ...token, spentToday: app.budgetService.getTokenSpendToday(token.id) })),
);

export const POST = createAuthenticatedRoute(async ({ app, parseBody }) => {
  const { name, dailyCapUsd } = await parseBody(z.object({ name: nameSchema, dailyCapUsd: capSchema.optional() }));
  return { token: app.tokens.create(name, dailyCapUsd) };
});
