import { getEffectivePrices } from "@/protocol/prices";
import {
  CHAT_SOURCE_ID,
  RAW_PARTS,
  type RawPart,
  type RecordedThread,
  type RecordedTurn,
  type SectionName,
  type ThreadTurns,
  type Turn,
  type TurnContent,
  type XrayHit,
  type XrayOverview,
  type XrayThread,
} from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import type { AgentTokenStore } from "../auth/agent-token-store";
import type { ApprovalQueue } from "../agent-proxy/approval-queue";
import type { ModelCatalog } from "../catalog/model-catalog";
import type { ConversationStore } from "../conversations/conversation-store";
import type { AppLogger } from "../core/logger";
import { AppError } from "../core/errors";
import { getEntryCost, getEntryTokens, type Ledger } from "../usage/ledger";
import type { LedgerEntry } from "../usage/tables";
import type { RemoteRecordingStore } from "../recordings/recording-worker-client";
import { toStorageError } from "../recordings/read-error";
import type { RecordingService } from "../recordings/recording-service";

// Hosts cache in blocks and only prefixes of at least 1,024 tokens, so a smaller difference is not a cache miss.
const MIN_CACHED_TOKENS = 1024;
const MIN_CACHE_MISS_RATIO = 0.2;

const createNotRecordedError = () =>
  new AppError("NOT_FOUND", "This was not recorded, or its recording has been removed.");

/**
 * Returns true if the turn was not blocked by approval, as shown by `hasLedgerEntry`, or by `bytes.response` if a
 * restore lost the ledger entry.
 */
function isReplayable({ status, heldMs, bytes }: RecordedTurn, hasLedgerEntry: boolean): boolean {
  return hasLedgerEntry || bytes.response !== undefined || (status === "refused" && heldMs === null);
}

/** Serves X-ray queries: joins recordings with ledger costs, and excludes soft-deleted conversations. */
export class RecordingQueryService {
  constructor(
    private readonly dependencies: {
      recordings: RecordingService;
      conversations: ConversationStore;
      ledger: Ledger;
      catalog: ModelCatalog;
      approvalQueue: ApprovalQueue;
      tokens: AgentTokenStore;
      log: AppLogger;
    },
  ) {}

  async getOverview(): Promise<XrayOverview> {
    const [sources, bytes] = await this.queryStore((recordingStore) =>
      Promise.all([recordingStore.reader.listSources(), recordingStore.getUsedBytes()]),
    );
    return {
      bytes,
      sources: sources.sort((a, b) => Number(b.id === CHAT_SOURCE_ID) - Number(a.id === CHAT_SOURCE_ID)),
    };
  }

  async listThreads(sourceId: string, limit: number): Promise<XrayThread[]> {
    return (await this.queryStore(({ reader }) => reader.listThreads(sourceId, limit))).flatMap(
      (thread) => this.describeThread(thread) ?? [],
    );
  }

  async getThread(id: string): Promise<XrayThread> {
    const thread = this.describeThread(await this.queryStore(({ reader }) => reader.findThread(id)));
    if (!thread) throw createNotRecordedError();
    return thread;
  }

  async listTurns(threadId: string, limit: number): Promise<ThreadTurns> {
    return {
      thread: await this.getThread(threadId),
      turns: this.describeTurns(await this.queryStore(({ reader }) => reader.listTurns(threadId, limit))),
    };
  }

  /** Returns the turn and its thread. `id` is a turn id or a generation id. */
  async getTurn(id: string): Promise<{ thread: XrayThread; turn: Turn }> {
    const recordedTurn = await this.queryStore(({ reader }) => reader.findTurn(id));
    const [turn] = recordedTurn ? this.describeTurns([recordedTurn]) : [];
    if (!turn) throw createNotRecordedError();
    return { turn, thread: await this.getThread(turn.threadId) };
  }

  async getContent(id: string, section: SectionName, messageLimit: number): Promise<TurnContent> {
    const { turn } = await this.getTurn(id);
    return this.queryStore(({ reader }) => reader.getContent(turn, section, messageLimit));
  }

  async getRawPart(id: string, part: RawPart): Promise<Buffer> {
    const { turn } = await this.getTurn(id);
    const bytes = await this.queryStore(({ reader }) => reader.findRawPart(turn.id, part));
    if (!bytes) throw createNotRecordedError();
    return Buffer.from(bytes);
  }

  async searchTurns(query: string): Promise<XrayHit[]> {
    const hits: XrayHit[] = [];
    for (const { turn, inResponse, snippet } of await this.queryStore(({ reader }) => reader.searchTurns(query))) {
      const thread = await this.getThread(turn.threadId).catch(() => undefined);
      if (thread)
        hits.push({
          path: ROUTES.xray.build(thread.sourceId, thread.id, turn.id, inResponse ? "response" : "messages"),
          title: thread.title,
          number: turn.number,
          snippet,
        });
    }
    return hits;
  }

  /** Sets the flags of `threadId` that are defined, and publishes the change. */
  async updateThread(
    threadId: string,
    { isStarred, isApprovalRequired }: { isStarred?: boolean; isApprovalRequired?: boolean },
  ): Promise<void> {
    const { approvalQueue, recordings } = this.dependencies;
    const { id } = await this.getThread(threadId);
    if (isApprovalRequired !== undefined) approvalQueue.setApprovalRequired(id, isApprovalRequired);
    if (isStarred !== undefined) await this.queryStore((recordingStore) => recordingStore.setStarred(id, isStarred));
    recordings.publishChange();
  }

  /** Yields one JSON line for each turn of `threadId`, oldest first. */
  async *exportThread(threadId: string): AsyncGenerator<string> {
    for (const recordedTurn of (await this.queryStore(({ reader }) => reader.listTurns(threadId, -1))).reverse()) {
      const rawParts = await this.queryStore(({ reader }) =>
        Promise.all(RAW_PARTS.map((part) => reader.findRawPart(recordedTurn.id, part))),
      );
      const texts = RAW_PARTS.map((part, index) => [
        part,
        rawParts[index] && new TextDecoder().decode(rawParts[index]),
      ]);
      yield `${JSON.stringify({ ...this.describeTurns([recordedTurn])[0], ...Object.fromEntries(texts) })}\n`;
    }
  }

  private async queryStore<Result>(
    callback: (recordingStore: RemoteRecordingStore) => Promise<Result>,
  ): Promise<Result> {
    const { recordings, log } = this.dependencies;
    try {
      await recordings.waitUntilMasked();
      return await recordings.workerClient.withStore(callback);
    } catch (error) {
      log.error({ error }, "reading the recordings failed");
      throw toStorageError(error);
    }
  }

  private findApprovalRequiredToken({
    sourceId,
    tokenId,
    latestGenerationId,
  }: RecordedThread): XrayThread["holdingToken"] {
    const { tokens, ledger } = this.dependencies;
    const approvalRequiredTokens = sourceId === CHAT_SOURCE_ID ? [] : tokens.list().filter(({ holding }) => holding);
    if (approvalRequiredTokens.length === 0 || latestGenerationId === null) return undefined;
    // For a turn recorded without `tokenId`, the ledger has the token's name.
    const tokenName = tokenId
      ? undefined
      : ledger.findLatestEntries([latestGenerationId]).get(latestGenerationId)?.source;
    const token = approvalRequiredTokens.find(({ id, name }) => id === tokenId || name === tokenName);
    return token && { id: token.id, name: token.name };
  }

  private describeThread(thread: RecordedThread | undefined): XrayThread | undefined {
    const { conversations, ledger, approvalQueue } = this.dependencies;
    const conversation = thread?.sourceId === CHAT_SOURCE_ID ? conversations.find(thread.id) : undefined;
    if (!thread || (thread.sourceId === CHAT_SOURCE_ID && conversation?.deletedAt !== null)) return undefined;
    const approvalRequiredToken = this.findApprovalRequiredToken(thread);
    const spend = ledger.getConversationSpend(thread.id);
    // Counts the recorded turns without a ledger entry, which occur when a backup replaces a lost database.
    const missingRowCount = Math.max(0, thread.answeredTurnCount - ledger.countRequests(thread.id));
    return {
      ...thread,
      title: conversation?.title ?? (thread.title || "Untitled"),
      spend: { ...spend, unknownCount: spend.unknownCount + missingRowCount },
      holding: approvalRequiredToken !== undefined || approvalQueue.isApprovalRequired(thread.id),
      holdingToken: approvalRequiredToken,
    };
  }

  private describeTurns(turns: RecordedTurn[]): Turn[] {
    const entries = this.dependencies.ledger.findLatestEntries([
      ...new Set(turns.flatMap(({ generationId, previousGenerationId }) => [generationId, previousGenerationId ?? ""])),
    ]);
    return turns.map((turn) => {
      const entry = turn.status === "refused" ? undefined : entries.get(turn.generationId);
      const cacheMiss =
        entry && turn.status === "done"
          ? this.computeCacheMiss(turn, entry, entries.get(turn.previousGenerationId ?? ""))
          : null;
      const wasAnswered = turn.status !== "refused" && turn.firstByteMs !== null;
      return {
        ...turn,
        tokens: getEntryTokens(entry),
        cost: (entry || wasAnswered) && turn.status !== "running" ? getEntryCost(entry) : null,
        cacheMiss,
        canReplay: isReplayable(turn, entries.has(turn.generationId)),
      };
    });
  }

  private computeCacheMiss(
    { change }: RecordedTurn,
    entry: LedgerEntry,
    previousEntry: LedgerEntry | undefined,
  ): Turn["cacheMiss"] {
    const promptTokens = entry.promptTokens ?? 0;
    const {
      prompt = 0,
      cacheRead,
      cacheWrite = 0,
    } = getEffectivePrices(
      this.dependencies.catalog.get(entry.modelId)?.pricing ?? {},
      promptTokens,
      new Date(entry.createdAt),
    );
    const wasCaching = [previousEntry?.cachedTokens, previousEntry?.cacheWriteTokens, entry.cacheWriteTokens].some(
      Boolean,
    );
    const reusableTokens = Math.min(previousEntry?.promptTokens ?? 0, promptTokens);
    const missedTokens = reusableTokens - (entry.cachedTokens ?? 0);
    // A model with a `cacheWrite` price caches only when the request has a cache marker.
    if (
      !cacheRead ||
      !(wasCaching || (change && !cacheWrite)) ||
      missedTokens < Math.max(MIN_CACHED_TOKENS, reusableTokens * MIN_CACHE_MISS_RATIO)
    )
      return null;
    return { tokens: missedTokens, extraUsd: missedTokens * (Math.max(prompt, cacheWrite) - cacheRead) };
  }
}
