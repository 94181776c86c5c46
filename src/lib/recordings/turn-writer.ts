import type SQLite from "better-sqlite3";
import { parseJson } from "@/protocol/json";
import {
  CHAT_SOURCE_ID,
  MAIN_REQUEST_GROUP,
  RAW_PARTS,
  type MaskedCredentials,
  type Block,
  type ParsedPrompt,
  type RawPart,
  type RecordedTurn,
} from "@/protocol/xray";
import { tokenizeForIndex } from "../search/tokenizer";
import { parseResponseEvents, listNewMessages, API_FORMATS } from "../api-formats/api-formats";
import { splitIntoParts, PartStore } from "./part-store";
import { computePromptMetadata, buildTurnLabel, extractThreadTitle, type TurnMetadata } from "./turn-metadata";

export interface RecordingOrigin {
  sourceId: string;
  sourceName: string;
  client: string;
  /** True if the source was identified from a project name, false if it is a fallback. */
  isSure: boolean;
}

export type TurnState = Pick<
  RecordedTurn,
  | "id"
  | "threadId"
  | "generationId"
  | "lane"
  | "replayedId"
  | "tokenId"
  | "wire"
  | "modelId"
  | "windowTokens"
  | "status"
  | "error"
  | "startedAt"
  | "heldMs"
  | "firstByteMs"
  | "durationMs"
>;

/** The raw bodies to save. An omitted part retains its stored value. */
export type RawParts = Partial<Record<RawPart, Uint8Array>>;

const MAX_INDEXED_CHARACTERS = 2_000_000;

export const buildSearchText = (blocks: Block[]) =>
  blocks
    .map((block) => (block.kind === "call" ? `${block.name} ${block.text}` : block.text))
    .join("\n")
    .slice(0, MAX_INDEXED_CHARACTERS);

export const buildNewMessagesSearchText = (prompt: ParsedPrompt) =>
  buildSearchText(listNewMessages(prompt.messages).flatMap(({ blocks }) => blocks));

export class TurnWriter {
  /** Stores `rawParts` unchanged. Without `credentials`, the turn is scanned later by `UnscannedTurnMasker`. */
  readonly save: (
    origin: RecordingOrigin,
    state: TurnState,
    rawParts: RawParts,
    credentials?: MaskedCredentials,
  ) => void;
  private readonly partStore: PartStore;

  constructor(private readonly db: SQLite.Database) {
    this.partStore = new PartStore(db);
    this.save = db.transaction(this.writeTurn.bind(this)).immediate;
  }

  private writeTurn(
    origin: RecordingOrigin,
    state: TurnState,
    rawParts: RawParts,
    credentials?: MaskedCredentials,
  ): void {
    const { db } = this;
    const { id, threadId, lane } = state;
    const storedMetadataJson = db.prepare<[string], string>("select facts from turns where id = ?").pluck().get(id);
    // The turn's thread was deleted while the request was in flight.
    if (!storedMetadataJson && !rawParts.request) return;
    const metadata: TurnMetadata = {
      label: "",
      bytes: {},
      ...JSON.parse(storedMetadataJson ?? "{}"),
      ...state,
    };
    if (credentials) metadata.maskedCredentials = { ...metadata.maskedCredentials, ...credentials };
    const format = API_FORMATS[state.wire];
    const partLists: Record<RawPart, Buffer | null> = { request: null, original: null, response: null };
    let prompt: ParsedPrompt | undefined;
    let title = "";
    let responseSearchText = "";

    for (const part of RAW_PARTS) {
      const content = rawParts[part];
      if (!content) continue;
      const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
      metadata.bytes[part] = bytes.length;
      partLists[part] = this.partStore.storeParts(part === "response" ? [bytes] : splitIntoParts(bytes));
      if (part === "request") {
        prompt = format.readPrompt(parseJson(bytes.toString()));
        Object.assign(metadata, computePromptMetadata(prompt, state, this.findPreviousTurn(state)));
        // A chat thread displays its conversation's title. A stored title would retain the text of a deleted first
        // prompt.
        if (lane === MAIN_REQUEST_GROUP && origin.sourceId !== CHAT_SOURCE_ID) title = extractThreadTitle(prompt);
      } else if (part === "response") {
        const { blocks } = format.readResponse(parseResponseEvents(bytes.toString()));
        [metadata.label, responseSearchText] = [buildTurnLabel(blocks), buildSearchText(blocks)];
      }
    }

    const turnNumber = db
      .prepare<[object], number>(
        `insert into threads values (:threadId, :sourceId, :sourceName, :client, :title, 0, 1, :now)
        on conflict do update set last_number = last_number + :added, last_at = :now, title = iif(title = '' or :retitled, :title, title),
          source_id = iif(:isSure, :sourceId, source_id), source_name = iif(:isSure, :sourceName, source_name)
        returning last_number`,
      )
      .pluck()
      .get({
        ...origin,
        isSure: Number(origin.isSure),
        threadId,
        title,
        retitled: Number(Boolean(rawParts.original && title)),
        now: Date.now(),
        added: storedMetadataJson ? 0 : 1,
      });
    metadata.number ??= turnNumber ?? 1;
    const sequenceNumber = db
      .prepare<[object], number>(
        `insert into turns values (null, :id, :threadId, :generationId, :lane, :startedAt, :facts, :request, :original, :response)
        on conflict (id) do update set facts = :facts, request = coalesce(:request, request),
          original = coalesce(:original, original), response = coalesce(:response, response)
        returning seq`,
      )
      .pluck()
      .get({ ...state, ...partLists, facts: JSON.stringify(metadata) });

    if (state.durationMs === null) return;
    prompt ??= format.readPrompt(
      parseJson(
        this.partStore
          .concatenateParts(
            db.prepare<[string], Buffer>("select request from turns where id = ?").pluck().get(id) ?? Buffer.of(),
          )
          .toString(),
      ),
    );
    db.prepare("insert or replace into turn_words (rowid, terms) values (?, ?)").run(
      sequenceNumber,
      tokenizeForIndex(`${buildNewMessagesSearchText(prompt)}\n${responseSearchText}`),
    );
  }

  private findPreviousTurn({ id, threadId, lane }: TurnState): TurnMetadata | undefined {
    const metadataJson = this.db
      .prepare<[string, string, string], string>(
        `select facts from turns where thread_id = ? and lane = ? and id != ?
        and facts ->> 'status' in ('done', 'cut') order by seq desc limit 1`,
      )
      .pluck()
      .get(threadId, lane, id);
    return metadataJson && JSON.parse(metadataJson);
  }
}
