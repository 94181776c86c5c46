import { getManyValues, none } from "stream-chain/defs.js";
import Assembler from "stream-json/core/assembler.js";
import { jsonParser } from "stream-json/core/parser.js";
import { AppError } from "../core/errors";

const MAX_ITEM_BYTES = 50_000_000;
const MAX_DEPTH = 10_000;

interface Parser {
  /** Passing `none` signals the end of input. The library's type declaration omits that overload. */
  tokenize(text: string | typeof none): ReturnType<ReturnType<typeof jsonParser>>;
}

/** Sentinel yielded in place of an item that exceeds `MAX_ITEM_BYTES`. */
export const OVERSIZED_ITEM = Symbol("oversized");

/**
 * Yields the items of a JSON array or of a `{"conversations": […]}` wrapper, keeping one item in memory at a time.
 * Yields any other document as a single item. Calls `onRead` with the byte count of each chunk.
 */
export async function* readJsonItems(
  chunks: AsyncIterable<Uint8Array>,
  onRead: (byteCount: number) => void,
): AsyncGenerator<unknown> {
  const parser: Parser = {
    tokenize: jsonParser({ streamValues: false, maxDepth: MAX_DEPTH, maxPackedLength: MAX_ITEM_BYTES }),
  };
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const assembler = new Assembler<unknown>();
  let itemArray: { items: unknown[]; depth: number } | undefined;
  let itemBytes = 0;
  /** The nesting depth within the item that is being skipped, or 0 if none is. */
  let skipDepth = 0;

  function* parseChunk(text: string | typeof none): Generator<unknown> {
    const tokens = parser.tokenize(text);
    for (const token of tokens === none ? [] : getManyValues(tokens)) {
      if (skipDepth > 0) {
        skipDepth += token.name.startsWith("start") ? 1 : token.name.startsWith("end") ? -1 : 0;
        itemBytes = 0;
        continue;
      }
      const isItemArrayStart =
        !itemArray &&
        token.name === "startArray" &&
        (assembler.depth === 0 || (assembler.depth === 1 && assembler.key === "conversations"));
      // `toWellFormed` also flattens the string. Unflattened, a string with many escapes uses 20 times its length in
      // memory.
      if (token.name === "stringValue") assembler.stringValue(token.value.toWellFormed());
      else assembler.consume(token);
      if (isItemArrayStart && Array.isArray(assembler.current))
        itemArray = { items: assembler.current, depth: assembler.depth };
      if (!itemArray?.items.length) continue;
      itemBytes = 0;
      yield itemArray.items.pop();
    }
  }

  for await (const chunk of chunks) {
    onRead(chunk.length);
    itemBytes += chunk.length;
    yield* parseChunk(decoder.decode(chunk, { stream: true }));
    if (itemBytes <= MAX_ITEM_BYTES) continue;
    if (!itemArray || assembler.depth <= itemArray.depth)
      throw new AppError("TOO_LARGE", "It has over 50 MB with no conversation in it.");
    skipDepth = assembler.depth - itemArray.depth;
    assembler.dropToLevel(itemArray.depth);
    itemBytes = 0;
    yield OVERSIZED_ITEM;
  }
  yield* parseChunk(none);
  if (!itemArray) yield assembler.current;
}
