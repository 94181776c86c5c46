import { AgentTokenStore } from "@/lib/auth/agent-token-store";
import { parseInput } from "@/lib/core/validation";
import { AppError } from "@/lib/core/errors";
import { capSchema, nameSchema } from "@/lib/settings/schema";
import { formatUsd } from "@/protocol/format";
import { withDatabase } from "../support/installation";
import { sanitizeForTerminal } from "../support/terminal";

const formatBudget = (dailyCapUsd: number | null | undefined) =>
  dailyCapUsd == null ? "the chat's budget" : `${formatUsd(dailyCapUsd)} a day`;

export function createToken(rawName: string, { budget }: { budget: string }): Promise<void> {
  const name = parseInput(nameSchema, rawName);
  const dailyCapUsd = budget === "chat" ? null : capSchema.safeParse(budget.trim() ? Number(budget) : NaN).data;
  if (dailyCapUsd === undefined)
    throw new AppError("INVALID_REQUEST", '--budget must be dollars a day, such as 5, or "chat".');
  return withDatabase((db, { publicOrigin }) => {
    const token = new AgentTokenStore(db).create(name, dailyCapUsd);
    console.error(
      `This token opens ${publicOrigin}/v1, spends from ${formatBudget(dailyCapUsd)}, and is not shown again:`,
    );
    console.log(token);
  });
}

export const listTokens = () =>
  withDatabase((db) => {
    for (const { name, dailyCapUsd, lastUsedAt, confirmed } of new AgentTokenStore(db).list())
      console.log(
        [
          sanitizeForTerminal(name),
          formatBudget(dailyCapUsd),
          lastUsedAt ? `used ${new Date(lastUsedAt).toISOString()}` : "never used",
          ...(confirmed ? [] : ["off until confirmed in Settings"]),
        ].join("\t"),
      );
  });

export const revokeToken = (name: string) =>
  withDatabase((db) => {
    const tokenStore = new AgentTokenStore(db);
    const token = tokenStore.list().find((candidate) => candidate.name === name);
    if (!token) throw new AppError("NOT_FOUND", `There is no token named "${name}". See "spchat token list".`);
    tokenStore.revoke(token.id);
  });
