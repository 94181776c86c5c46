import { randomUUID } from "node:crypto";
import { getWindowTokens, type ModelDefinition } from "@/protocol/models";
import { DAY_MS } from "@/protocol/time";
import { CHAT_SOURCE_ID, MAIN_REQUEST_GROUP, MAX_RECORDED_BYTES, RECORDING_RETENTION_DAYS } from "@/protocol/xray";
import { isPermitted } from "@/protocol/conversation-policy";
import { ByteBudget } from "../core/byte-budget";
import type { Config } from "../core/config";
import type { ConversationStore } from "../conversations/conversation-store";
import type { ChangeFeed } from "../core/change-feed";
import type { AppLogger } from "../core/logger";
import { RecordingWorkerClient, type RemoteRecordingStore } from "./recording-worker-client";
import { Recording, type InitialTurnState } from "./recording";
import { hasRecordings } from "./recordings-file";
import type { RecordingOrigin, RawParts, TurnState } from "./turn-writer";

export const CHAT_ORIGIN: RecordingOrigin = { sourceId: CHAT_SOURCE_ID, sourceName: "Chat", client: "", isSure: true };

// While the write backlog exceeds this size, agent request bodies are not read. Chat requests never wait, and no turn
// is dropped.
const MAX_BACKLOG_BYTES = 10_000_000;
const MASKING_BATCH_MS = 1000;
const PRUNE_AFTER_BYTES = 500_000_000;
const PUBLISH_INTERVAL_MS = 500;

/** Starts and deletes recordings. Failures are logged and never propagate to a request. */
export class RecordingService {
  readonly workerClient: RecordingWorkerClient;
  private readonly startedAt = Date.now();
  private readonly deletedGenerationIds = new Set<string>();
  private readonly backlog = new ByteBudget(MAX_BACKLOG_BYTES);
  private maskingPromise: Promise<void> | undefined;
  private bytesSincePruning = 0;
  private publishTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly dependencies: {
      config: Config;
      conversations: ConversationStore;
      changeFeed: ChangeFeed;
      log: AppLogger;
    },
  ) {
    this.workerClient = new RecordingWorkerClient(dependencies.config);
  }

  startRecording(origin: RecordingOrigin, initialState: InitialTurnState): Recording {
    return new Recording(initialState, (state, rawParts) => void this.saveTurn(origin, state, rawParts));
  }

  /** Resolves once at most `MAX_BACKLOG_BYTES` are waiting to be written. */
  async waitForCapacity(): Promise<void> {
    const release = await this.backlog.acquire(0);
    release();
  }

  /** Resolves once every stored turn has been scanned for credentials. New turns are saved between the batches. */
  waitUntilMasked(): Promise<void> {
    this.maskingPromise ??= this.maskStoredTurns().catch((error: unknown) => {
      this.maskingPromise = undefined;
      throw error;
    });
    return this.maskingPromise;
  }

  /** Starts a recording for a chat generation. Returns undefined if the conversation is temporary or does not exist. */
  startChatRecording({
    purpose,
    generationId,
    conversationId,
    model,
  }: {
    purpose: string;
    generationId: string;
    conversationId: string;
    model: ModelDefinition;
  }): Recording | undefined {
    const conversation = this.dependencies.conversations.find(conversationId);
    if (!conversation || !isPermitted("record", conversation)) return undefined;
    const requestGroup = purpose === "answer" ? MAIN_REQUEST_GROUP : purpose;
    return this.startRecording(CHAT_ORIGIN, {
      id: randomUUID(),
      threadId: conversationId,
      generationId,
      lane: requestGroup,
      modelId: model.id,
      windowTokens: getWindowTokens(model),
    });
  }

  deleteThread(id: string): Promise<void> {
    return this.runDeletion((recordingStore) => recordingStore.deleteThreads([id]));
  }

  deleteGenerations(conversationId: string, generationIds: string[]): Promise<void> {
    // A running generation saves once more, so saves for `generationIds` are ignored for 10 seconds.
    for (const id of generationIds) this.deletedGenerationIds.add(id);
    setTimeout(() => generationIds.forEach((id) => this.deletedGenerationIds.delete(id)), 10_000).unref();
    return this.runDeletion((recordingStore) => recordingStore.deleteGenerations(conversationId, generationIds));
  }

  /**
   * Deletes expired and excess turns, and cleans up the open turns, orphaned threads and unmasked turns that a crash or
   * a restore left.
   */
  pruneRecordings(): Promise<void> {
    this.bytesSincePruning = 0;
    return this.runDeletion(async (recordingStore) => {
      await recordingStore.closeTurnsBefore(this.startedAt);
      await recordingStore.clearChatTitles();
      const { conversations } = this.dependencies;
      // A starred thread is retained unless its conversation has a tombstone, because another restore may recover the
      // conversation.
      const orphanedThreads = (await recordingStore.reader.listThreadStarStates(CHAT_SOURCE_ID)).filter(
        ({ id, starred }) => !conversations.find(id) && (!starred || conversations.hasTombstone(id)),
      );
      await recordingStore.deleteThreads(orphanedThreads.map(({ id }) => id));
      await recordingStore.pruneTurns({
        startedBefore: Date.now() - RECORDING_RETENTION_DAYS * DAY_MS,
        maxBytes: MAX_RECORDED_BYTES,
      });
      await this.waitUntilMasked();
    });
  }

  publishChange(): void {
    this.publishTimer ??= setTimeout(() => {
      this.publishTimer = undefined;
      this.dependencies.changeFeed.publish(() => ({ type: "recordings.changed" }));
    }, PUBLISH_INTERVAL_MS).unref();
  }

  private async maskStoredTurns(): Promise<void> {
    await this.workerClient.withStore(async (recordingStore) => {
      let isComplete = false;
      while (!isComplete) isComplete = await recordingStore.maskUnscannedTurns(MASKING_BATCH_MS);
    });
  }

  private async saveTurn(origin: RecordingOrigin, state: TurnState, rawParts: RawParts): Promise<void> {
    const { conversations, log } = this.dependencies;
    const sizeBytes = Object.values(rawParts).reduce((sum, part) => sum + part.length, 0);
    const releaseBacklog = this.backlog.add(sizeBytes);
    try {
      if (
        this.deletedGenerationIds.has(state.generationId) ||
        (origin.sourceId === CHAT_SOURCE_ID && conversations.hasTombstone(state.threadId))
      )
        return;
      await this.workerClient.withStore((recordingStore) => recordingStore.maskAndSave(origin, state, rawParts));
      this.publishChange();
      this.bytesSincePruning += sizeBytes;
      if (this.bytesSincePruning > PRUNE_AFTER_BYTES) void this.pruneRecordings();
    } catch (error) {
      log.warn({ error }, "saving a recorded turn failed");
    } finally {
      releaseBacklog();
    }
  }

  private async runDeletion(callback: (recordingStore: RemoteRecordingStore) => Promise<unknown>): Promise<void> {
    if (this.backlog.isEmpty && !hasRecordings(this.dependencies.config.dataDir)) return;
    await this.workerClient
      .withStore(callback)
      .catch((error: unknown) => this.dependencies.log.error({ error }, "deleting recordings failed"));
    this.publishChange();
  }
}
