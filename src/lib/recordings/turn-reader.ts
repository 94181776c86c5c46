import type SQLite from "better-sqlite3";
import { parseJson } from "@/protocol/json";
import {
  MAIN_REQUEST_GROUP,
  RAW_PARTS,
  type ParsedPrompt,
  type RawPart,
  type RecordedThread,
  type RecordedTurn,
  type SectionName,
  type SystemVersion,
  type TurnContent,
  type XraySource,
} from "@/protocol/xray";
import { foldSearchText } from "@/protocol/text-normalization";
import { parseQueryPhrases } from "../search/tokenizer";
import { parseResponseEvents, API_FORMATS } from "../api-formats/api-formats";
import { PartStore } from "./part-store";
import { toRecordedThread, toSource, type SourceRow, type ThreadRow } from "./row-mappers";
import { buildNewMessagesSearchText, buildSearchText } from "./turn-writer";

const LATEST_MAIN_TURN_SQL = `from turns where thread_id = threads.id and lane = '${MAIN_REQUEST_GROUP}' order by seq desc limit 1`;
const SELECT_THREADS_SQL = `select id, source_id, title, starred, last_at,
  (select count(*) from turns where thread_id = threads.id) turn_count,
  (select count(*) from turns where thread_id = threads.id and facts ->> 'firstByteMs' is not null
    and facts ->> 'status' in ('done', 'failed', 'cut')) answered_turn_count,
  (select facts ->> 'tokenId' ${LATEST_MAIN_TURN_SQL}) token_id,
  (select generation_id ${LATEST_MAIN_TURN_SQL}) latest_generation_id from threads`;
// Maximum displayed sizes of a block and of a raw body, because larger values render slowly. The raw download is not
// truncated.
const MAX_DISPLAYED_BLOCK_CHARACTERS = 30_000;
const MAX_DISPLAYED_RAW_BYTES = 100_000;
const MAX_SEARCH_HITS = 30;

const truncateText = (text: string) =>
  text.length > MAX_DISPLAYED_BLOCK_CHARACTERS
    ? `${text.slice(0, MAX_DISPLAYED_BLOCK_CHARACTERS).toWellFormed()}\n… ${(text.length - MAX_DISPLAYED_BLOCK_CHARACTERS).toLocaleString("en")} more characters are in Raw.`
    : text;

/**
 * Parses `json`, preserving the digits of integers too large for a double, so that tool call arguments are displayed
 * exactly.
 */
function parseWithExactIntegers(json: string): unknown {
  const parsedValue = parseJson(json);
  // Uses a reviver only if `json` has a number of 16 or more digits, because a reviver makes parsing several times
  // slower.
  if (parsedValue === undefined || !/[:,[]\s*-?\d{16}/.test(json)) return parsedValue;
  return JSON.parse(json, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && /^-?\d{16,}$/.test(source) ? JSON.rawJSON(source) : value,
  );
}

export class TurnReader {
  private readonly partStore: PartStore;

  constructor(private readonly db: SQLite.Database) {
    this.partStore = new PartStore(db);
  }

  listSources(): XraySource[] {
    return this.db
      .prepare<[], SourceRow>(
        "select source_id, source_name, client, count(*) thread_count, max(last_at) latest_at from threads group by 1 order by latest_at desc",
      )
      .all()
      .map(toSource);
  }

  listThreadStarStates(sourceId: string): { id: string; starred: number }[] {
    return this.db
      .prepare<[string], { id: string; starred: number }>("select id, starred from threads where source_id = ?")
      .all(sourceId);
  }

  listThreads(sourceId: string, limit: number): RecordedThread[] {
    return this.queryThreads("source_id = ? order by starred desc, last_at desc limit ?", sourceId, limit);
  }

  findThread(id: string): RecordedThread | undefined {
    return this.queryThreads("id = ?", id)[0];
  }

  /** Returns the latest `limit` turns of `threadId`, newest first. */
  listTurns(threadId: string, limit: number): RecordedTurn[] {
    return this.queryTurns(
      "seq in (select seq from turns where thread_id = ? order by seq desc limit ?) order by seq desc",
      threadId,
      limit,
    );
  }

  /** Returns the turn with `id`, or the latest turn whose generation id is `id`. */
  findTurn(id: string): RecordedTurn | undefined {
    return this.queryTurns("id = ? or generation_id = ? order by seq desc limit 1", id, id)[0];
  }

  findRawPart(id: string, part: RawPart): Uint8Array | undefined {
    const partList = this.db.prepare<[string], Buffer | null>(`select ${part} from turns where id = ?`).pluck().get(id);
    return partList ? this.partStore.concatenateParts(partList) : undefined;
  }

  getContent(turn: RecordedTurn, section: SectionName, messageLimit: number): TurnContent {
    switch (section) {
      case "system": {
        const versions = this.listSystemVersions(turn);
        const previousVersion = versions.filter(({ number }) => number <= turn.number).at(-2);
        return {
          versions,
          system: this.readPrompt(turn).system,
          earlierSystem: previousVersion && this.readPrompt({ ...turn, id: previousVersion.turnId }).system,
        };
      }
      case "tools":
        return { tools: this.readPrompt(turn).tools };
      case "messages": {
        const allMessages = this.readPrompt(turn).messages;
        let skippedCount = Math.max(0, allMessages.length - messageLimit);
        // Extends the range backward to include the tool calls of its leading tool results.
        while (skippedCount > 0 && allMessages[skippedCount]?.blocks.some(({ kind }) => kind === "result"))
          skippedCount--;
        return {
          skipped: skippedCount,
          messages: allMessages.slice(skippedCount).map(({ role, blocks }) => ({
            role,
            blocks: blocks.map((block) => ({ ...block, text: truncateText(block.text) })),
          })),
        };
      }
      case "response":
        return { reply: this.readResponseBlocks(turn).map((block) => ({ ...block, text: truncateText(block.text) })) };
      case "raw":
        return {
          raw: Object.fromEntries(
            RAW_PARTS.map((part) => [part, this.readPartText(turn.id, part, MAX_DISPLAYED_RAW_BYTES) || undefined]),
          ),
        };
      case "timing":
        return {};
    }
  }

  /** Returns the turns whose new messages or response contain every term of `query`, newest first. */
  searchTurns(query: string): { turn: RecordedTurn; inResponse: boolean; snippet: string }[] {
    const queryTerms = parseQueryPhrases(query).flat();
    if (queryTerms.length === 0) return [];
    const matchExpression = `${queryTerms.map((term) => `"${term.replaceAll('"', '""')}"`).join(" ")}*`;
    return this.queryTurns(
      `seq in (select rowid from turn_words where turn_words match ? order by rowid desc limit ${MAX_SEARCH_HITS}) order by seq desc`,
      matchExpression,
    ).map((turn) => {
      const findMatchIndex = (text: string) => foldSearchText(text).indexOf(queryTerms[0] ?? "");
      const responseText = buildSearchText(this.readResponseBlocks(turn));
      const inResponse = findMatchIndex(responseText) >= 0;
      const text = inResponse ? responseText : buildNewMessagesSearchText(this.readPrompt(turn));
      const startIndex = Math.max(0, findMatchIndex(text) - 30);
      return {
        turn,
        inResponse,
        snippet: text
          .slice(startIndex, startIndex + 160)
          .replace(/\s+/g, " ")
          .toWellFormed(),
      };
    });
  }

  private listSystemVersions({ threadId, lane }: RecordedTurn): SystemVersion[] {
    return this.db
      .prepare<[string, string], { id: string; number: number }>(
        `select id, number from (
        select id, facts ->> 'number' number, facts ->> 'systemHash' hash, lag(facts ->> 'systemHash') over (order by seq) earlier
        from turns where thread_id = ? and lane = ?) where hash is not earlier`,
      )
      .all(threadId, lane)
      .map((row) => ({ turnId: row.id, number: row.number }));
  }

  private readPartText(id: string, part: RawPart, maxBytes?: number): string {
    return new TextDecoder().decode(this.findRawPart(id, part)?.subarray(0, maxBytes));
  }

  private readPrompt({ id, wire }: RecordedTurn): ParsedPrompt {
    return API_FORMATS[wire].readPrompt(parseWithExactIntegers(this.readPartText(id, "request")));
  }

  private readResponseBlocks({ id, wire }: RecordedTurn) {
    return API_FORMATS[wire].readResponse(parseResponseEvents(this.readPartText(id, "response"))).blocks;
  }

  private queryThreads(condition: string, ...values: unknown[]): RecordedThread[] {
    return this.db
      .prepare<unknown[], ThreadRow>(`${SELECT_THREADS_SQL} where ${condition}`)
      .all(...values)
      .map(toRecordedThread);
  }

  private queryTurns(condition: string, ...values: unknown[]): RecordedTurn[] {
    return this.db
      .prepare<unknown[], string>(`select facts from turns where ${condition}`)
      .pluck()
      .all(...values)
      .map((metadataJson) => JSON.parse(metadataJson));
  }
}
