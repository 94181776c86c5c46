/**
 * The durable queue of changes that the server has not confirmed. A mutation is stored, restored after a reload in
 * every tab, and retried until the server responds, so it must be idempotent. Each kind defines how it is sent.
 */
import { create, type StoreApi } from "zustand";
import type { DurableStorage } from "../storage/durable-storage";
import { isAuthenticationError, toApiError, type ApiError } from "./http-client";
import { retryWithBackoff } from "./retry";

export interface Mutation {
  id: string;
  /** Strictly increasing within a tab. Determines the order of the mutations after a reload. */
  queuedAt: number;
}

interface MutationKindDefinition<Entry> {
  storage: DurableStorage<Entry>;
  /** Store of the pending mutations, oldest first. Set for a mutation kind whose entries the UI renders. */
  store?: StoreApi<{ entries: Entry[] }>;
  /**
   * Mutations with the same Web Lock name are sent one at a time, in FIFO order, and each by only one tab. Without a
   * lock, a mutation is sent immediately, by every tab that has it.
   */
  getLockName?: (entry: Entry) => string;
  /** While true, `entry` stays queued and a running attempt is aborted. Evaluated after each change of the queue. */
  isBlocked?: (entry: Entry) => boolean;
  /** Makes one attempt, which completes `entry` if it resolves. `signal` is aborted once `entry` is removed or blocked. */
  send: (entry: Entry, signal: AbortSignal) => Promise<unknown>;
  /** Called before `entry` is removed because of a non-retryable `error`. */
  onRejected: (entry: Entry, error: ApiError) => unknown;
  /** If set, `entry` is removed as soon as another tab removes it. */
  onRemovedInOtherTab?: (entry: Entry) => unknown;
}

interface RegisteredKind {
  restoreEntries(): Promise<void>;
  sendReadyEntries(): void;
  hasEntries(): boolean;
}

let registeredKinds: RegisteredKind[] = [];
let isRestored = false;
let lastQueuedAt = 0;

export const createMutationStore = <Entry extends Mutation>() => create<{ entries: Entry[] }>(() => ({ entries: [] }));

export function createMutation(id: string = crypto.randomUUID()): Mutation {
  lastQueuedAt = Math.max(Date.now(), lastQueuedAt + 1);
  return { id, queuedAt: lastQueuedAt };
}

function sendReadyMutations(): void {
  for (const kind of registeredKinds) kind.sendReadyEntries();
}

export function defineMutationKind<Entry extends Mutation>({
  storage,
  store = createMutationStore<Entry>(),
  getLockName,
  isBlocked,
  send,
  onRejected,
  onRemovedInOtherTab,
}: MutationKindDefinition<Entry>) {
  /** Abort controllers by mutation id, for each mutation that is being sent or is waiting for the next sign-in. */
  const abortControllerById = new Map<string, AbortController>();
  /** The stored mutations of this kind, which are not sent until those of every kind are restored. */
  const restoredIds = new Set<string>();
  const listEntries = () => store.getState().entries;
  const findEntry = (id: string) => listEntries().find((entry) => entry.id === id);

  function abortAttempt(id: string): void {
    abortControllerById.get(id)?.abort();
    abortControllerById.delete(id);
  }

  function removeFromMemory(id: string): void {
    abortAttempt(id);
    store.setState({ entries: listEntries().filter((entry) => entry.id !== id) });
    // Deferred, so that the caller completes its store updates before a mutation that waited for `id` is sent.
    queueMicrotask(sendReadyMutations);
  }

  function removeEntry(id: string): Promise<boolean> {
    removeFromMemory(id);
    return storage.write(id, undefined);
  }

  function handleRemovalInOtherTab(id: string): void {
    const entry = findEntry(id);
    if (!entry) return;
    removeFromMemory(id);
    onRemovedInOtherTab?.(entry);
  }

  async function sendWithRetry(entry: Entry, signal: AbortSignal): Promise<void> {
    const sendOnce = async () => {
      // Skips `entry` if another tab has already sent and deleted it, because resending could revert a later change.
      if (getLockName && (await storage.wasDeleted(entry.id))) handleRemovalInOtherTab(entry.id);
      if (!signal.aborted) await send(entry, signal);
      if (!signal.aborted) await removeEntry(entry.id);
    };
    try {
      await retryWithBackoff(
        getLockName ? () => navigator.locks.request(getLockName(entry), sendOnce) : sendOnce,
        signal,
      );
    } catch (error) {
      const apiError = toApiError(error);
      // The sign-in page is about to replace this page. `entry` stays stored, and is sent after the next sign-in.
      if (isAuthenticationError(apiError.details)) return;
      await onRejected(entry, apiError);
      await removeEntry(entry.id);
    }
  }

  function sendReadyEntries(): void {
    // Ordered mutations wait until `isRestored` is true, because the stored mutations are older and must be sent first.
    if (getLockName && !isRestored) return;
    const usedLockNames = new Set<string | undefined>();
    for (const entry of listEntries()) {
      // Otherwise a Stop could complete before the prompt that it blocks is restored.
      if (!isRestored && restoredIds.has(entry.id)) continue;
      const lockName = getLockName?.(entry);
      if (isBlocked?.(entry) || (lockName && usedLockNames.has(lockName))) abortAttempt(entry.id);
      else if (!abortControllerById.has(entry.id)) {
        const abortController = new AbortController();
        abortControllerById.set(entry.id, abortController);
        void sendWithRetry(entry, abortController.signal);
      }
      usedLockNames.add(lockName);
    }
  }

  return {
    /** Queues `entry` and sends it without waiting for the storage. Resolves with false if it could not be stored. */
    enqueue(entry: Entry): Promise<boolean> {
      const isStored = storage.write(entry.id, entry);
      store.setState({ entries: [...listEntries().filter(({ id }) => id !== entry.id), entry] });
      sendReadyMutations();
      return isStored;
    },

    remove: removeEntry,

    /**
     * Removes the mutation `id`, if it is still queued, and calls `onRemoved`. If several tabs remove the same `id`,
     * `isFirstTab` is true in only one tab.
     */
    removeExclusively: (id: string, onRemoved: (isFirstTab: boolean) => void): Promise<void> =>
      navigator.locks.request(`removal:${id}`, async () => {
        const isFirstTab = !(await storage.wasDeleted(id));
        if (!findEntry(id)) return;
        removeFromMemory(id);
        onRemoved(isFirstTab);
        await storage.write(id, undefined);
      }),

    /** Aborts the running attempts and starts new ones. */
    restartAttempts(): void {
      for (const { id } of listEntries()) abortAttempt(id);
      sendReadyEntries();
    },

    async restoreEntries(): Promise<void> {
      if (onRemovedInOtherTab) storage.onChangeInOtherTab((id, entry) => entry ?? handleRemovalInOtherTab(id));
      const storedEntries = (await storage.readAll()).flatMap(([id, entry]) => (findEntry(id) ? [] : entry));
      for (const { id } of storedEntries) restoredIds.add(id);
      store.setState({ entries: [...storedEntries.sort((a, b) => a.queuedAt - b.queuedAt), ...listEntries()] });
    },

    sendReadyEntries,
    hasEntries: () => listEntries().length > 0,
  };
}

export function registerMutationKinds(kinds: RegisteredKind[]): void {
  registeredKinds = kinds;
}

/**
 * Loads the mutations that were stored before this page loaded, and sends them once `prerequisite` has resolved. The
 * reads run in parallel, because each one waits for the main thread, which is busy during startup.
 */
export async function restoreMutations(prerequisite?: Promise<void>): Promise<void> {
  await Promise.all([prerequisite, ...registeredKinds.map((kind) => kind.restoreEntries())]);
  isRestored = true;
  sendReadyMutations();
}

export const hasPendingMutations = () => registeredKinds.some((kind) => kind.hasEntries());
