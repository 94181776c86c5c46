import type { FindMatch, OutlineEntry } from "@/protocol/conversation";
import { foldSearchText } from "@/protocol/text-normalization";
import { CHUNK_CHARACTERS, TimeSlice } from "../search/time-slice";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";

const OUTLINE_CHARACTERS = 140;
const BATCH_CHARACTERS = 500_000;

type Stores = { conversations: ConversationStore; messageTree: MessageTree };
type PathEntry = { id: string; depth: number; role: string; text: string };

/** Reads about `BATCH_CHARACTERS` of the path, from message `startId` toward the root. */
function readBatch(messageTree: MessageTree, startId: string): PathEntry[] {
  const batch: PathEntry[] = [];
  let characterCount = 0;
  for (const message of messageTree.iterateAncestors(startId)) {
    batch.push(message);
    characterCount += message.text.length;
    if (characterCount >= BATCH_CHARACTERS) break;
  }
  return batch;
}

/** Yields the active path, newest first. Reads in batches, because an open SQLite iterator blocks every write. */
async function* iterateActivePath(
  { conversations, messageTree }: Stores,
  conversationId: string,
  timeSlice: TimeSlice,
) {
  let startId = conversations.get(conversationId).leafId;
  while (startId) {
    const batch = readBatch(messageTree, startId);
    const oldestEntry = batch.at(-1);
    startId = oldestEntry?.depth ? messageTree.get(oldestEntry.id).parentId : null;
    yield* batch;
    await timeSlice.yieldIfElapsed();
  }
}

/**
 * Lists the prompts on the active path of `conversationId`, oldest first. Runs on the server because the browser loads
 * only part of the path.
 */
export async function createOutline(stores: Stores, conversationId: string): Promise<OutlineEntry[]> {
  const entries: OutlineEntry[] = [];
  for await (const { depth, role, text } of iterateActivePath(stores, conversationId, new TimeSlice()))
    if (role === "user") entries.push({ depth, text: text.trimStart().slice(0, OUTLINE_CHARACTERS).toWellFormed() });
  return entries.reverse();
}

/** Counts the non-overlapping occurrences of a string in text that arrives in chunks. */
class OccurrenceCounter {
  count = 0;
  /** The suffix of the previous chunks, which may contain the start of an occurrence. */
  private tail = "";

  constructor(private readonly query: string) {}

  addChunk(chunk: string): void {
    const parts = (this.tail + chunk).split(this.query);
    this.count += parts.length - 1;
    this.tail = parts.at(-1)?.slice(-this.query.length) ?? "";
  }
}

/**
 * Counts `foldedQuery` in `text`, both with and without emphasis delimiters, code delimiters and inline tags, and
 * returns the higher count.
 */
async function countOccurrences(text: string, foldedQuery: string, timeSlice: TimeSlice): Promise<number> {
  const [sourceCounter, renderedCounter] = [new OccurrenceCounter(foldedQuery), new OccurrenceCounter(foldedQuery)];
  for (let start = 0, end = 0; start < text.length; start = end) {
    await timeSlice.yieldIfElapsed();
    end = start + CHUNK_CHARACTERS;
    // Keeps a surrogate pair in one chunk.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    const foldedChunk = foldSearchText(text.slice(start, end));
    sourceCounter.addChunk(foldedChunk);
    renderedCounter.addChunk(foldedChunk.replace(/[*`]|<\/?(?:su[bp]|kbd|mark|u)>/g, ""));
  }
  return Math.max(sourceCounter.count, renderedCounter.count);
}

/**
 * Returns the occurrence count of `query` for each matching message on the active path, oldest first. `signal` cancels
 * the scan.
 */
export async function findInActivePath(
  stores: Stores,
  conversationId: string,
  query: string,
  signal: AbortSignal,
): Promise<FindMatch[]> {
  const foldedQuery = foldSearchText(query);
  const timeSlice = new TimeSlice(signal);
  const matches: FindMatch[] = [];
  for await (const { depth, text } of iterateActivePath(stores, conversationId, timeSlice)) {
    const count = foldedQuery ? await countOccurrences(text, foldedQuery, timeSlice) : 0;
    if (count > 0) matches.push({ depth, count });
  }
  return matches.reverse();
}
