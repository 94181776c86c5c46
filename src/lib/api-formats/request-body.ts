import { parseJson } from "@/protocol/json";
import { findClosingQuote } from "@/protocol/json-tokens";
import { AppError } from "../core/errors";
import { rewriteJsonValue } from "./json-splice";

const [QUOTE, COMMA, COLON, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Array.from('",:{}[]', (character) =>
  character.charCodeAt(0),
);

const createInvalidBodyError = () =>
  new AppError("INVALID_REQUEST", "The body must be one JSON object, with each key once.");

/**
 * Returns the index of the quote that closes the JSON string at `quoteIndex`. Throws INVALID_REQUEST if it is
 * unterminated.
 */
export function findStringEnd(source: string, quoteIndex: number): number {
  const end = findClosingQuote(source, quoteIndex);
  if (end < 0) throw createInvalidBodyError();
  return end;
}

/**
 * A JSON request body that is forwarded byte for byte. Only its top-level members are indexed, so that a member can be
 * read or replaced without changing other bytes or parsing a long history.
 */
export class RequestBody {
  /** `bytes` decoded as Latin-1, so that character indexes equal byte offsets. */
  readonly source: string;
  private readonly spans = new Map<string, [start: number, end: number]>();

  constructor(readonly bytes: Buffer) {
    const source = bytes.toString("latin1");
    this.source = source;
    if (!/^\s*\{/.test(source)) throw createInvalidBodyError();
    let [depth, memberStart, valueStart] = [0, source.indexOf("{") + 1, 0];
    for (let index = 0; index < source.length; index++) {
      const charCode = source.charCodeAt(index);
      if (charCode === QUOTE) index = findStringEnd(source, index);
      else if (charCode === OPEN_OBJECT || charCode === OPEN_ARRAY) depth++;
      else if (depth > 1) depth -= Number(charCode === CLOSE_OBJECT || charCode === CLOSE_ARRAY);
      else if (charCode === COLON) valueStart = index + 1;
      else if (charCode === COMMA || charCode === CLOSE_OBJECT) {
        const key = parseJson(source.slice(memberStart, valueStart - 1));
        if (valueStart <= memberStart || typeof key !== "string" || this.spans.has(key)) break;
        this.spans.set(key, [valueStart, index]);
        memberStart = index + 1;
        if (charCode === COMMA) continue;
        if (source.slice(memberStart).trim()) break;
        return;
      }
    }
    throw createInvalidBodyError();
  }

  listKeys(): string[] {
    return [...this.spans.keys()];
  }

  has(key: string): boolean {
    return this.spans.has(key);
  }

  /** Returns the unparsed JSON source of the member `key`, or "" if it is absent. */
  getMemberSource(key: string): string {
    return this.source.slice(...(this.spans.get(key) ?? [0, 0]));
  }

  parseMember(key: string): unknown {
    const span = this.spans.get(key);
    return span && parseJson(this.bytes.toString("utf8", ...span));
  }

  parse(): unknown {
    const parsedBody = parseJson(this.bytes.toString());
    if (!parsedBody) throw createInvalidBodyError();
    return parsedBody;
  }

  /** Returns a copy of `bytes` in which `members` are replaced, or appended if they are absent. */
  replaceMembers(members: Record<string, unknown>): Buffer {
    const closingBraceIndex = this.source.lastIndexOf("}");
    const edits = Object.entries(members).map(([key, value]) => {
      const span = this.spans.get(key);
      return {
        start: span?.[0] ?? closingBraceIndex,
        end: span?.[1] ?? closingBraceIndex,
        text: span
          ? rewriteJsonValue(this.bytes.toString("utf8", ...span), value)
          : `,${JSON.stringify(key)}:${JSON.stringify(value)}`,
      };
    });
    let copiedLength = 0;
    const chunks = edits
      .sort((a, b) => a.start - b.start)
      .flatMap(({ start, end, text }) => {
        const unchangedBytes = this.bytes.subarray(copiedLength, start);
        copiedLength = end;
        return [unchangedBytes, Buffer.from(text)];
      });
    return Buffer.concat([...chunks, this.bytes.subarray(copiedLength)]);
  }
}
