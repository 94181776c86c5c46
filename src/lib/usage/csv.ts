import { setImmediate as yieldToStreams } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import type { Database } from "../db/database";
import type { TimeRange } from "./calendar";

const ROWS_PER_BATCH = 1000;
const CSV_COLUMNS =
  "time_utc conversation conversation_id purpose model served_model provider host input_tokens output_tokens reasoning_tokens cached_tokens cost_usd confidence source project".split(
    " ",
  );

/** Yields the ledger entries from `start` to `end` as CSV, one request per row. An unknown cost is an empty field. */
export async function* generateUsageCsv(
  { $client: client }: Database,
  { start, end }: TimeRange,
): AsyncGenerator<string> {
  const batchQuery = client.prepare<[number, number, number], { id: number }>(
    `select u.id, strftime('%Y-%m-%dT%H:%M:%SZ', u.created_at / 1000, 'unixepoch') time_utc, iif(c.deleted_at is null, c.title, null) conversation, u.conversation_id, purpose,
       u.model_id model, served_model_id served_model, provider, host, prompt_tokens input_tokens, completion_tokens output_tokens,
       reasoning_tokens, cached_tokens,
       iif(coalesce(reported_cost_usd, estimated_cost_usd) is null, null, printf('%.10f', coalesce(reported_cost_usd, estimated_cost_usd))) cost_usd,
       case when reported_cost_usd is not null then 'reported' when estimated_cost_usd is not null then 'estimated' else 'unknown' end confidence, coalesce(source, 'Chat') source, coalesce(u.project, p.name) project
     from generation_usage u not indexed left join conversations c on c.id = u.conversation_id
     left join projects p on p.id = c.project_id
     where u.id > ? and refused = 0 and u.created_at >= ? and u.created_at < ? order by u.id limit ${ROWS_PER_BATCH}`,
  );
  // Excel decodes the file as UTF-8 only if it starts with a byte-order mark.
  yield `\uFEFF${CSV_COLUMNS.join(",")}\r\n`;
  for (
    let rows = batchQuery.all(0, start, end);
    rows.length > 0;
    rows = batchQuery.all(rows.at(-1)?.id ?? Infinity, start, end)
  ) {
    yield stringify(rows, {
      columns: CSV_COLUMNS,
      escape_formulas: true,
      record_delimiter: "windows",
      quoted_match: /[\r\n;\t]/,
    });
    await yieldToStreams();
  }
}
