import type { KeyUsage } from "@/protocol/usage";
import { AppError } from "../core/errors";
import type { BillingGateway, KeyUsageTotals, ReportedCost } from "../gateway/types";
import type { OpenRouterClient } from "./client";
import { normalizeReportedCost } from "./pricing";
import { generationCostSchema, keySchema } from "./schemas";

/** Reads the cost records of requests, and the usage and type of the API key. */
export class OpenRouterBillingGateway implements BillingGateway {
  constructor(private readonly client: OpenRouterClient) {}

  async fetchReportedCost(upstreamId: string): Promise<ReportedCost | null> {
    // The first lookup usually returns 404. Every failure maps to null, so the caller retries later.
    const costResponse = await this.client
      .fetchJson(`/generation?id=${encodeURIComponent(upstreamId)}`, generationCostSchema)
      .catch(() => null);
    return costResponse && normalizeReportedCost(costResponse.data);
  }

  /** Fetches the API key's limit and usage. Omits the key's label, which contains part of the key. */
  async fetchKeyUsage(): Promise<KeyUsage> {
    const { data } = await this.client.fetchJson("/key", keySchema);
    return {
      limitUsd: data.limit ?? null,
      remainingUsd: data.limit_remaining ?? null,
      resets: data.limit_reset ?? null,
      todayUsd: data.usage_daily ?? null,
      monthUsd: data.usage_monthly ?? null,
      totalUsd: data.usage ?? null,
    };
  }

  async fetchKeyUsageTotals(): Promise<KeyUsageTotals> {
    const { data } = await this.client.fetchJson("/key", keySchema);
    const addByokUsage = (usd: number | undefined, byokUsd = 0) => (usd === undefined ? undefined : usd + byokUsd);
    const totalUsd = addByokUsage(data.usage, data.byok_usage);
    if (totalUsd === undefined) throw new AppError("PROVIDER_UNAVAILABLE", "OpenRouter's reply to /key has no usage.");
    return {
      totalUsd,
      hasByokUsage: Boolean(data.byok_usage),
      todayUsd: addByokUsage(data.usage_daily, data.byok_usage_daily),
      monthUsd: addByokUsage(data.usage_monthly, data.byok_usage_monthly),
    };
  }

  /** Throws an `AppError` unless the API key can make chat requests. Uses `/key`, because `/models` accepts any key. */
  async validateKey(): Promise<void> {
    const { data } = await this.client.fetchJson("/key", keySchema);
    if (data.is_management_key) {
      throw new AppError("AUTHENTICATION_ERROR", "That is a management key, which cannot chat. Use an ordinary key.");
    }
  }
}
