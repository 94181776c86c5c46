import { computeUsageActivity } from "@/lib/usage/activity";
import { Ledger } from "@/lib/usage/ledger";
import { AppError } from "@/lib/core/errors";
import { getServerTimeZone } from "@/lib/usage/calendar";
import { isTimeZone } from "@/lib/core/validation";
import { generateUsageCsv } from "@/lib/usage/csv";
import { UsageReportService } from "@/lib/usage/usage-report-service";
import { getTimeRange } from "@/lib/usage/aggregation";
import { formatSpend, formatUsd } from "@/protocol/format";
import type { UsageActivity, UsageRange, UsageReport, UsageShare } from "@/protocol/usage";
import { withDatabase } from "../support/installation";
import { sanitizeForTerminal } from "../support/terminal";

const MAX_ROWS_PER_GROUP = 10;

const formatRow = (label: string, value: string | number) => `${label.padEnd(16)}${value.toLocaleString("en")}`;
const formatGroup = (heading: string, groupRows: UsageShare[]) => [
  `\n${heading}`,
  ...groupRows
    .slice(0, MAX_ROWS_PER_GROUP)
    .map(
      ({ name, requests, spend }) =>
        `${formatSpend(spend).padStart(14)}${String(requests).padStart(8)}  ${sanitizeForTerminal(name)}`,
    ),
];

function formatReport(report: UsageReport & Pick<UsageActivity, "bySource" | "byProject">): string {
  return [
    formatRow("Range", `${report.range} (${report.timeZone})`),
    formatRow("Cost", formatSpend({ ...report, usd: report.costUsd })),
    formatRow("  estimated", formatUsd(report.estimatedUsd)),
    formatRow("Requests", report.requests),
    formatRow("  cost unknown", report.unknownCount),
    formatRow(
      "Average",
      report.averageUsd === null ? "none" : formatSpend({ ...report, usd: report.averageUsd, unknownCount: 0 }),
    ),
    formatRow("Input tokens", report.inputTokens),
    formatRow("Output tokens", report.outputTokens),
    formatRow("Total tokens", report.totalTokens),
    formatRow("Cache savings", formatUsd(report.cacheSavingsUsd)),
    ...formatGroup("By model", report.byModel),
    ...formatGroup("By provider", report.byProvider),
    ...formatGroup("By source", report.bySource),
    ...formatGroup("By project", report.byProject),
    ...formatGroup("By conversation", report.byConversation),
  ].join("\n");
}

export function printUsage({
  range,
  timeZone = getServerTimeZone(),
  json,
  csv,
}: {
  range: UsageRange;
  timeZone?: string;
  json?: boolean;
  csv?: boolean;
}): Promise<void> {
  if (!isTimeZone(timeZone))
    throw new AppError("INVALID_REQUEST", "--time-zone must be a name such as America/Toronto.");
  return withDatabase(async (db) => {
    if (csv)
      for await (const csvChunk of generateUsageCsv(db, getTimeRange(range, timeZone))) process.stdout.write(csvChunk);
    if (csv) return;
    const stores = { db, ledger: new Ledger(db) };
    const { bySource, byProject } = computeUsageActivity(stores, range, timeZone);
    const report = { ...new UsageReportService(stores).buildReport(range, timeZone), bySource, byProject };
    console.log(json ? JSON.stringify(report, null, 2) : formatReport(report));
  });
}
