import type SQLite from "better-sqlite3";
import { parseJson } from "@/protocol/json";
import { RAW_PARTS, type RawPart, type RecordedTurn } from "@/protocol/xray";
import { tokenizeForIndex } from "../search/tokenizer";
import { parseResponseEvents, API_FORMATS } from "../api-formats/api-formats";
import type { CredentialMasker } from "./credential-masker";
import { splitIntoParts, decodePartIds, PartStore } from "./part-store";
import { purgeUnusedData, truncateFile } from "./pruning";
import { buildTurnLabel, extractThreadTitle } from "./turn-metadata";
import { buildNewMessagesSearchText, buildSearchText } from "./turn-writer";

type TurnRow = Record<RawPart, Buffer | null> & { seq: number; facts: string };

/** Masks credentials in the turns that release 0.1.0 recorded, including turns restored from its backups. */
export class UnscannedTurnMasker {
  private readonly partStore: PartStore;
  private readonly cleanPartIds = new Set<number>();

  constructor(
    private readonly db: SQLite.Database,
    private readonly masker: CredentialMasker,
  ) {
    this.partStore = new PartStore(db);
  }

  /**
   * Masks turns for about `timeLimitMs`, and writes them in one transaction. Returns true if no unscanned turn remains.
   */
  async maskBatch(timeLimitMs: number): Promise<boolean> {
    const { db } = this;
    const findNextStatement = db.prepare<[number], TurnRow>(
      "select * from turns where seq > ? and facts -> 'maskedCredentials' is null order by seq limit 1",
    );
    const deadline = performance.now() + timeLimitMs;
    const updates: (() => void)[] = [];
    const scannedSeqs: number[] = [];
    let row = findNextStatement.get(-Infinity);
    while (row && (scannedSeqs.length === 0 || performance.now() < deadline)) {
      const applyUpdate = await this.prepareUpdate(row);
      if (applyUpdate) updates.push(applyUpdate);
      scannedSeqs.push(row.seq);
      row = findNextStatement.get(row.seq);
    }
    if (scannedSeqs.length === 0) return true;
    db.transaction(() => {
      db.prepare(
        "update turns set facts = json_set(facts, '$.maskedCredentials', json('{}')) where seq in (select value from json_each(?))",
      ).run(JSON.stringify(scannedSeqs));
      for (const applyUpdate of updates) applyUpdate();
      if (updates.length > 0) purgeUnusedData(db);
    }).immediate();
    if (updates.length > 0) truncateFile(db);
    return row === undefined;
  }

  /**
   * Returns true if a part in `partList` contains a credential. A clean part is read once, even if several turns share
   * it.
   */
  private async hasCredential(partList: Buffer | null): Promise<boolean> {
    for (const id of partList ? decodePartIds(partList) : []) {
      if (this.cleanPartIds.has(id)) continue;
      if ((await this.masker.maskFragment(this.partStore.readPart(id))).kinds.length > 0) return true;
      this.cleanPartIds.add(id);
    }
    return false;
  }

  /** Returns the function that rewrites the turn, or undefined if it has no credential. */
  private async prepareUpdate(row: TurnRow): Promise<(() => void) | undefined> {
    const { db, partStore, masker } = this;
    const metadata: RecordedTurn = JSON.parse(row.facts);
    const format = API_FORMATS[metadata.wire];
    const rebuildPart = (part: RawPart) => (row[part] ? partStore.concatenateParts(row[part]) : undefined);
    const maskedResponse = await masker.maskParts(metadata.wire, { response: rebuildPart("response") });
    const error = metadata.error && (await masker.maskText(metadata.error));
    const isClean =
      error === metadata.error &&
      !maskedResponse.credentials.response?.length &&
      !(await this.hasCredential(row.request)) &&
      !(await this.hasCredential(row.original));
    if (isClean) return undefined;

    const request = rebuildPart("request");
    const maskedRequests = await masker.maskParts(metadata.wire, { request, original: rebuildPart("original") });
    const rawParts = { ...maskedRequests.raw, ...maskedResponse.raw };
    const readPrompt = (bytes?: Uint8Array) => format.readPrompt(parseJson(new TextDecoder().decode(bytes)));
    const prompt = readPrompt(rawParts.request);
    const responseBlocks = format.readResponse(parseResponseEvents(new TextDecoder().decode(rawParts.response))).blocks;
    const [oldTitle, newTitle] = [extractThreadTitle(readPrompt(request)), extractThreadTitle(prompt)];
    const searchTerms = tokenizeForIndex(`${buildNewMessagesSearchText(prompt)}\n${buildSearchText(responseBlocks)}`);
    const maskedCredentials = { ...maskedRequests.credentials, ...maskedResponse.credentials };
    return () => {
      const bytes = { ...metadata.bytes };
      for (const part of RAW_PARTS) {
        const content = rawParts[part];
        if (!content) continue;
        bytes[part] = content.length;
        const partList = partStore.storeParts(part === "response" ? [content] : splitIntoParts(content));
        db.prepare(`update turns set ${part} = ? where seq = ?`).run(partList, row.seq);
      }
      const newMetadata = { ...metadata, error, bytes, maskedCredentials, label: buildTurnLabel(responseBlocks) };
      db.prepare("update turns set facts = ? where seq = ?").run(JSON.stringify(newMetadata), row.seq);
      db.prepare("insert or replace into turn_words (rowid, terms) values (?, ?)").run(row.seq, searchTerms);
      db.prepare("update threads set title = ? where id = ? and title = ?").run(newTitle, metadata.threadId, oldTitle);
    };
  }
}
