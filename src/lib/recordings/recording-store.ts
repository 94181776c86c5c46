import { CHAT_SOURCE_ID, AUXILIARY_REQUEST_GROUPS } from "@/protocol/xray";
import { CredentialMasker } from "./credential-masker";
import { pruneTurns, deleteTurns, truncateFile, getUsedBytes } from "./pruning";
import { openRecordings } from "./recordings-file";
import { TurnReader } from "./turn-reader";
import { TurnWriter, type RecordingOrigin, type RawParts, type TurnState } from "./turn-writer";
import { UnscannedTurnMasker } from "./unscanned-turn-masker";

export type RecordingStore = ReturnType<typeof openRecordingStore>;

const INDEX_MERGE_PAGE_COUNT = 500;
const IN_JSON_ARRAY_SQL = "in (select value from json_each(?))";

/**
 * Opens the recordings database in `dataDir` and returns its operations. They block, so the server calls them in a
 * worker thread.
 */
export function openRecordingStore(dataDir: string, apiKey: string) {
  const db = openRecordings(dataDir);
  const { save } = new TurnWriter(db);
  const masker = new CredentialMasker(apiKey);
  const unscannedTurnMasker = new UnscannedTurnMasker(db, masker);
  return {
    reader: new TurnReader(db),
    save,
    async maskAndSave(origin: RecordingOrigin, state: TurnState, rawParts: RawParts): Promise<void> {
      const maskedParts = await masker.maskParts(state.wire, rawParts);
      const error = state.error && (await masker.maskText(state.error));
      save(origin, { ...state, error }, maskedParts.raw, maskedParts.credentials);
    },
    maskUnscannedTurns: (timeLimitMs: number) => unscannedTurnMasker.maskBatch(timeLimitMs),
    /**
     * Clears the titles of chat threads, which contain the conversation's first prompt in files written by release
     * 0.1.0.
     */
    clearChatTitles(): void {
      const { changes } = db
        .prepare("update threads set title = '' where source_id = ? and title != ''")
        .run(CHAT_SOURCE_ID);
      if (changes > 0) truncateFile(db);
    },
    getUsedBytes: () => getUsedBytes(db),
    pruneTurns: (limits: Parameters<typeof pruneTurns>[1]) => pruneTurns(db, limits),
    setStarred: (threadId: string, isStarred: boolean) =>
      void db.prepare("update threads set starred = ? where id = ?").run(Number(isStarred), threadId),
    deleteThreads: (threadIds: string[]) =>
      deleteTurns(db, `thread_id ${IN_JSON_ARRAY_SQL}`, JSON.stringify(threadIds)),
    /** Deletes the turns of `generationIds`, and the thread's title, summary and replay turns, which may quote them. */
    deleteGenerations: (threadId: string, generationIds: string[]) =>
      deleteTurns(
        db,
        `thread_id = ? and (generation_id ${IN_JSON_ARRAY_SQL} or lane ${IN_JSON_ARRAY_SQL})`,
        threadId,
        JSON.stringify(generationIds),
        JSON.stringify(AUXILIARY_REQUEST_GROUPS),
      ),
    /** Sets the status "cut" on turns that started before `timestamp` and that a crash left "held" or "running". */
    closeTurnsBefore: (timestamp: number) =>
      void db
        .prepare(
          "update turns set facts = json_set(facts, '$.status', 'cut') where started_at < ? and facts ->> 'status' in ('held', 'running')",
        )
        .run(timestamp),
    close(): void {
      try {
        // Each turn adds a segment to the search index. Merging the segments halves its size.
        db.exec(
          `insert into turn_words (turn_words, rank) values ('merge', -${INDEX_MERGE_PAGE_COUNT}); pragma incremental_vacuum`,
        );
      } finally {
        db.close();
      }
    },
  };
}
