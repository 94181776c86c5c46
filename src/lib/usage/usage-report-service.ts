import { getShortModelName } from "@/protocol/models";
import { HOUR_MS } from "@/protocol/time";
import type { UsageRange, UsageReport } from "@/protocol/usage";
import { TEMPORARY_TITLE } from "@/protocol/conversation";
import type { Database } from "../db/database";
import { getStartOfDay, getStartOfMonth, type TimeRange } from "./calendar";
import { toSpend, ZERO_SPEND, type Ledger } from "./ledger";
import {
  addSpend,
  compareByCostDescending,
  getTimeRange,
  buildGroupedUsageSql,
  groupUsageByName,
  sumBy,
  type UsageGroup,
} from "./aggregation";
import { buildPermittedSql } from "../conversations/policy-sql";

const MAX_DAILY_PERIODS = 62;
const MAX_LISTED_CONVERSATIONS = 50;

type ModelGroup = UsageGroup & {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  cacheSavingsUsd: number;
};

interface SampleRow {
  model_name: string;
  provider: string | null;
  source: string | null;
  project: string | null;
}

/** Aggregates the ledger for the usage page and for `spchat usage`. */
export class UsageReportService {
  constructor(private readonly deps: { db: Database; ledger: Ledger }) {}

  buildReport(range: UsageRange, timeZone: string, now = Date.now()): UsageReport {
    const timeRange = getTimeRange(range, timeZone, now);
    const modelGroups = this.queryGroups<ModelGroup>(
      "model_id",
      "usage_by_model",
      timeRange,
      `total(prompt_tokens) inputTokens,
      total(completion_tokens) outputTokens, total(cached_tokens) cachedTokens, total(cache_savings_usd) cacheSavingsUsd,`,
    );
    const sampleEntryQuery = this.prepareSampleEntryQuery("model_id");
    const byModel = modelGroups.map((group) => {
      const entry = sampleEntryQuery.get(group.id);
      const provider = entry?.provider ?? "Other";
      return {
        id: group.id,
        name: getShortModelName({ name: entry?.model_name ?? group.id, provider }),
        provider,
        requests: group.requests,
        spend: toSpend(group),
      };
    });

    const { usd: costUsd, estimatedUsd, unknownCount } = modelGroups.map(toSpend).reduce(addSpend, ZERO_SPEND);
    const sumField = (field: Exclude<keyof ModelGroup, "id">) => sumBy(modelGroups, (group) => group[field]);
    const pricedRequestCount = sumField("requests") - unknownCount;
    return {
      range,
      timeZone,
      requests: sumField("requests"),
      costUsd,
      estimatedUsd,
      unknownCount,
      averageUsd: pricedRequestCount > 0 ? costUsd / pricedRequestCount : null,
      inputTokens: sumField("inputTokens"),
      outputTokens: sumField("outputTokens"),
      totalTokens: sumField("inputTokens") + sumField("outputTokens"),
      cachedTokens: sumField("cachedTokens"),
      cacheSavingsUsd: sumField("cacheSavingsUsd"),
      ...this.computePeriods(range, timeRange.start, timeZone, now),
      byModel: byModel.sort(compareByCostDescending),
      byProvider: groupUsageByName(byModel.map((model) => ({ ...model, name: model.provider }))),
      byConversation: this.listUsageByConversation(timeRange),
    };
  }

  /**
   * Prepares a query for an arbitrary entry with a given `column` value, to read a group's names. Selecting the last
   * entry in the aggregate query is about a third slower.
   */
  private prepareSampleEntryQuery(column: string) {
    return this.deps.db.$client.prepare<[string], SampleRow>(
      `select model_name, provider, source, project from generation_usage where refused = 0 and ${column} = ? limit 1`,
    );
  }

  private queryGroups<Row>(...queryArguments: Parameters<typeof buildGroupedUsageSql>): Row[] {
    return this.deps.db.$client.prepare<[], Row>(buildGroupedUsageSql(...queryArguments)).all();
  }

  private listUsageByConversation(timeRange: TimeRange): UsageReport["byConversation"] {
    const sampleEntryQuery = this.prepareSampleEntryQuery("conversation_id");
    const titleQuery = this.deps.db.$client
      .prepare<[string, string], string>(
        `select iif(${buildPermittedSql("title")}, title, ?) from conversations where id = ? and deleted_at is null`,
      )
      .pluck();
    return this.queryGroups<UsageGroup>(
      "conversation_id",
      "usage_by_conversation",
      timeRange,
      "",
      `order by usd desc limit ${MAX_LISTED_CONVERSATIONS}`,
    ).map((group) => {
      const title = titleQuery.get(TEMPORARY_TITLE, group.id);
      const { source, project } = sampleEntryQuery.get(group.id) ?? {};
      return {
        id: group.id,
        name: title ?? (source ? `An agent's thread: ${project ?? source}` : "Deleted conversation"),
        deleted: title === undefined,
        requests: group.requests,
        spend: toSpend(group),
      };
    });
  }

  private computePeriods(
    range: UsageRange,
    rangeStart: number,
    timeZone: string,
    now: number,
  ): Pick<UsageReport, "step" | "periods"> {
    const firstPeriodStart =
      rangeStart || Math.min(this.deps.ledger.findFirstEntryTime() ?? now, getStartOfDay(now, timeZone, -6));
    const periodUnit =
      range === "today" ? "hour" : now - firstPeriodStart > MAX_DAILY_PERIODS * 24 * HOUR_MS ? "month" : "day";
    const getPeriodStart = (index: number) =>
      periodUnit === "hour"
        ? firstPeriodStart + index * HOUR_MS
        : (periodUnit === "day" ? getStartOfDay : getStartOfMonth)(firstPeriodStart, timeZone, index);
    const periods: UsageReport["periods"] = [];
    for (let start = getPeriodStart(0), rangeEnd = getStartOfDay(now, timeZone, 1); start < rangeEnd;) {
      const end = getPeriodStart(periods.length + 1);
      periods.push({ start, spend: this.deps.ledger.getSpendBetween(start, end) });
      start = end;
    }
    return { step: periodUnit, periods };
  }
}
