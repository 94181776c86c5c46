import { hash } from "node:crypto";
import { parseJson } from "@/protocol/json";
import { findClosingQuote, type Span } from "@/protocol/json-tokens";
import { RAW_PARTS, type MaskedCredentials, type RawPart, type ApiFormatName } from "@/protocol/xray";
import { REDACTION_MARKER } from "../gateway/secret-mask";
import { applySplices, rewriteStringLiteral } from "../api-formats/json-splice";
import { parseResponseEvents, API_FORMATS } from "../api-formats/api-formats";
import { findCredentials, type CredentialSpan } from "./credential-scanner";
import { splitIntoParts } from "./part-store";
import type { RawParts } from "./turn-writer";

type MaskedParts = Partial<Record<RawPart, Buffer>>;

interface MaskResult {
  bytes: Buffer;
  /** The types of the masked credentials. Empty if `bytes` had no credential. */
  kinds: string[];
}

interface StringLiteral extends Span {
  value: string;
  /** The key of the object member that has this literal as its value. */
  key?: string;
  isKey: boolean;
  /**
   * Credential spans, with offsets relative to `value`. A negative `start` marks a credential that begins in an earlier
   * literal.
   */
  credentials: CredentialSpan[];
}

const WITHHELD_RESPONSE_TEXT = "Not kept: it spelled out a credential.";
// Limits `cleanPartHashes` to a few megabytes. One 5 MB request has about 1,000 parts.
const MAX_CACHED_HASHES = 50_000;
const ENCODED_FILE_PATTERN = /^(data:[\w/.+-]+;base64,)?[A-Za-z0-9+/]{4000}/;
// No pattern matches across this separator, so a credential never extends into an unrelated string.
const VALUE_SEPARATOR = "\n\0\n";

/**
 * Returns the JSON string literals in `source`, except base64 files. A literal cannot contain a line break, so an
 * unmatched quote affects only its own line.
 */
function listStringLiterals(source: string): StringLiteral[] {
  const literals: StringLiteral[] = [];
  let start = source.indexOf('"');
  while (start >= 0) {
    const end = findClosingQuote(source, start) + 1;
    if (end === 0) break;
    const value = parseJson(source.slice(start, end));
    if (typeof value === "string") {
      const previousLiteral = literals.at(-1);
      const key = previousLiteral?.isKey ? previousLiteral.value : undefined;
      literals.push({ start, end, value, key, isKey: /^\s*:/.test(source.slice(end, end + 20)), credentials: [] });
    }
    start = source.indexOf('"', typeof value === "string" ? end : end - 1);
  }
  return literals.filter(({ value }) => !ENCODED_FILE_PATTERN.test(value) || /\s/.test(value));
}

function maskSpans(text: string, spans: Span[]): string {
  let output = "";
  let copiedLength = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= copiedLength) output += text.slice(copiedLength, start) + REDACTION_MARKER;
    copiedLength = Math.max(copiedLength, end);
  }
  return output + text.slice(copiedLength);
}

const listKinds = (spans: CredentialSpan[]) => [...new Set(spans.map(({ kind }) => kind))];

/** Replaces recognizable credentials in recorded bodies. The JSON stays valid, and all other bytes are unchanged. */
export class CredentialMasker {
  /** Hashes of request parts without a credential. Each turn repeats the history, which is therefore scanned once. */
  private readonly cleanPartHashes = new Set<string>();

  constructor(private readonly apiKey: string) {}

  async maskParts(
    formatName: ApiFormatName,
    rawParts: RawParts,
  ): Promise<{ raw: MaskedParts; credentials: MaskedCredentials }> {
    const maskedParts: MaskedParts = {};
    const credentials: MaskedCredentials = {};
    for (const part of RAW_PARTS) {
      const bytes = rawParts[part];
      if (!bytes) continue;
      const result = await this.maskPart(formatName, part, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
      maskedParts[part] = result.bytes;
      credentials[part] = result.kinds;
    }
    return { raw: maskedParts, credentials };
  }

  async maskText(text: string): Promise<string> {
    return maskSpans(text, await findCredentials(text, this.apiKey));
  }

  /** Masks `fragment`, a slice of a request whose boundaries are outside string literals. */
  async maskFragment(fragment: Buffer): Promise<MaskResult> {
    const fragmentHash = hash("sha256", fragment, "base64");
    if (this.cleanPartHashes.has(fragmentHash)) return { bytes: fragment, kinds: [] };
    const result = await this.maskLiterals(fragment, { isStream: false });
    if (this.cleanPartHashes.size >= MAX_CACHED_HASHES) this.cleanPartHashes.clear();
    if (result.kinds.length === 0) this.cleanPartHashes.add(fragmentHash);
    return result;
  }

  private maskPart(formatName: ApiFormatName, part: RawPart, bytes: Buffer): Promise<MaskResult> {
    return part === "response" ? this.maskResponse(formatName, bytes) : this.maskRequest(bytes);
  }

  private async maskRequest(request: Buffer): Promise<MaskResult> {
    const results: MaskResult[] = [];
    for (const fragment of splitIntoParts(request)) results.push(await this.maskFragment(fragment));
    const kinds = [...new Set(results.flatMap((result) => result.kinds))];
    return { kinds, bytes: kinds.length > 0 ? Buffer.concat(results.map(({ bytes }) => bytes)) : request };
  }

  private async maskResponse(formatName: ApiFormatName, response: Buffer): Promise<MaskResult> {
    const result = await this.maskLiterals(response, { isStream: true });
    // Scans the response again, because `maskLiterals` can miss a credential in interleaved tool calls, a truncated
    // event or a non-JSON body.
    const source = result.bytes.toString();
    const texts = API_FORMATS[formatName].readResponse(parseResponseEvents(source)).blocks.map(({ text }) => text);
    const remainingCredentials = await findCredentials([...texts, source].join(VALUE_SEPARATOR), this.apiKey);
    if (remainingCredentials.length === 0) return result;
    return {
      bytes: Buffer.from(WITHHELD_RESPONSE_TEXT),
      kinds: [...new Set([...result.kinds, ...listKinds(remainingCredentials)])],
    };
  }

  private async maskLiterals(json: Buffer, { isStream }: { isStream: boolean }): Promise<MaskResult> {
    const source = json.toString();
    const literals = listStringLiterals(source);
    // Joins each key to its value with ": ", because some rules need the key, such as "aws_secret_access_key".
    await this.scanJoined(literals, ({ isKey }) => (isKey ? ": " : VALUE_SEPARATOR));
    // The deltas of a streamed text share a member name, so literals are grouped by `key`.
    const values = isStream ? literals.filter(({ isKey }) => !isKey) : [];
    for (const deltas of Map.groupBy(values, ({ key }) => key).values()) {
      const isConstant = deltas.every(({ value }) => value === deltas[0]?.value);
      if (!isConstant) await this.scanJoined(deltas, () => "");
    }

    const affectedLiterals = literals.filter(({ credentials }) => credentials.length > 0);
    if (affectedLiterals.length === 0) return { bytes: json, kinds: [] };
    const splices = affectedLiterals.map(({ start, end, value, credentials }) => ({
      start,
      end,
      text: rewriteStringLiteral(source.slice(start, end), maskSpans(value, credentials)),
    }));
    const kinds = listKinds(affectedLiterals.flatMap(({ credentials }) => credentials));
    return { bytes: Buffer.from(applySplices(source, splices)), kinds };
  }

  /** Scans the concatenated values of `literals`, and adds each credential to the literals that it overlaps. */
  private async scanJoined(literals: StringLiteral[], getSeparator: (literal: StringLiteral) => string): Promise<void> {
    const text = literals.map((literal) => literal.value + getSeparator(literal)).join("");
    const pendingSpans = (await findCredentials(text, this.apiKey)).sort((a, b) => b.start - a.start);
    let activeSpans: CredentialSpan[] = [];
    let offset = 0;
    for (const literal of literals) {
      const endOffset = offset + literal.value.length;
      activeSpans.push(...pendingSpans.splice(pendingSpans.findLastIndex(({ start }) => start >= endOffset) + 1));
      activeSpans = activeSpans.filter(({ end }) => end > offset);
      for (const { kind, start, end } of activeSpans)
        literal.credentials.push({ kind, start: start - offset, end: end - offset });
      offset = endOffset + getSeparator(literal).length;
    }
  }
}
