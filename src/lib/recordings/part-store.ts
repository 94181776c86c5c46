import { hash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type SQLite from "better-sqlite3";
import { findStringEnd } from "../api-formats/request-body";

const MIN_PART_BYTES = 600;
// JSON keys that start a message or a tool definition.
const BOUNDARY_KEYS = ['"role"', '"name"', '"call_id"'];
const HASH_BYTES = 16;

/**
 * Splits `json` at content-defined boundaries, so that a history that grows or shifts yields the same parts. Each long
 * string is a separate part, so moving cache markers around it does not change it.
 */
export function splitIntoParts(json: Buffer): Buffer[] {
  const source = json.toString("latin1");
  const boundaries = [0];
  for (let quoteIndex = source.indexOf('"'); quoteIndex >= 0;) {
    const endIndex = findStringEnd(source, quoteIndex) + 1;
    if (endIndex - quoteIndex >= MIN_PART_BYTES) boundaries.push(quoteIndex, endIndex);
    else if (
      quoteIndex - (boundaries.at(-1) ?? 0) >= MIN_PART_BYTES &&
      BOUNDARY_KEYS.some((key) => source.startsWith(key, quoteIndex))
    )
      boundaries.push(quoteIndex);
    quoteIndex = source.indexOf('"', endIndex);
  }
  return boundaries.map((start, index) => json.subarray(start, boundaries[index + 1]));
}

// Delta-encodes `ids` before compression, because the small differences compress well.
const encodePartIds = (ids: number[]) => deflateRawSync(ids.map((id, index) => id - (ids[index - 1] ?? 0)).join());

export function decodePartIds(partList: Buffer): number[] {
  let id = 0;
  return inflateRawSync(partList)
    .toString()
    .split(",")
    .filter(Boolean)
    .map((delta) => {
      id += Number(delta);
      return id;
    });
}

/** Stores byte sequences as lists of deduplicated parts. Lists are independent, so any list can be deleted. */
export class PartStore {
  private readonly findIdStatement;
  private readonly insertStatement;
  private readonly readStatement;

  constructor(private readonly db: SQLite.Database) {
    this.findIdStatement = db.prepare<[Buffer], number>("select id from parts where hash = ?").pluck();
    this.insertStatement = db.prepare<[Buffer, Buffer]>("insert into parts (hash, packed) values (?, ?)");
    this.readStatement = db.prepare<[number], Buffer>("select packed from parts where id = ?").pluck();
  }

  storeParts(parts: Buffer[]): Buffer {
    return encodePartIds(
      parts.map((part) => {
        const partHash = hash("sha256", part, "buffer").subarray(0, HASH_BYTES);
        return (
          this.findIdStatement.get(partHash) ??
          Number(this.insertStatement.run(partHash, deflateRawSync(part)).lastInsertRowid)
        );
      }),
    );
  }

  readPart(id: number): Buffer {
    return inflateRawSync(this.readStatement.get(id) ?? "");
  }

  concatenateParts(partList: Buffer): Buffer {
    return Buffer.concat(decodePartIds(partList).map((id) => this.readPart(id)));
  }

  deleteUnreferencedParts(partLists: Iterable<Buffer>): void {
    const unreferencedIds = new Set(this.db.prepare<[], number>("select id from parts").pluck().all());
    for (const partList of partLists) for (const id of decodePartIds(partList)) unreferencedIds.delete(id);
    this.db
      .prepare("delete from parts where id in (select value from json_each(?))")
      .run(JSON.stringify([...unreferencedIds]));
  }
}
