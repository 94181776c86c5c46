import { expect, test, vi } from "vitest";

vi.stubGlobal("document", { hidden: false });

/** Creates the storage that the tabs of one test share. `isFull` makes it fail every write of a value. */
function createStorage(entries = [], { isFull = false } = {}) {
  const values = new Map(entries.map((entry) => [entry.id, entry]));
  const listeners = [];
  return {
    values,
    readAll: async () => [...values],
    wasDeleted: async (id) => !isFull && !values.has(id),
    async write(id, value) {
      if (!value) values.delete(id);
      else if (!isFull) values.set(id, value);
      for (const listener of listeners) setImmediate(listener, id, value);
      return !isFull;
    },
    onChangeInOtherTab: (listener) => listeners.push(listener),
  };
}

/** Loads a separate copy of the queue, as a tab does, and registers a kind for each of `definitions`. */
async function openTab(...definitions) {
  vi.resetModules();
  const queue = await import("@/client/api/mutation-queue");
  const httpClient = await import("@/client/api/http-client");
  const kinds = definitions.map((definition) =>
    queue.defineMutationKind({ storage: createStorage(), onRejected() {}, ...definition }),
  );
  queue.registerMutationKinds(kinds);
  return {
    ...queue,
    ...httpClient,
    kinds,
    enqueue: (id, kindIndex = 0) => kinds[kindIndex].enqueue(queue.createMutation(id)),
    waitUntilEmpty: () => expect.poll(queue.hasPendingMutations).toBe(false),
  };
}

/** Creates a `send` function that records each attempt, and leaves it pending until the test settles it. */
function createSender() {
  const attempts = [];
  return {
    attempts,
    listIds: () => attempts.map(({ id }) => id),
    send: ({ id }, signal) => new Promise((resolve, reject) => attempts.push({ id, signal, resolve, reject })),
    async waitForAttempt(index) {
      await expect.poll(() => attempts.length).toBeGreaterThan(index);
      return attempts[index];
    },
  };
}

function createLockName() {
  const lockName = crypto.randomUUID();
  return () => lockName;
}

test("locked mutations are sent in FIFO order, each by one tab, and stored ones before new ones", async () => {
  const storage = createStorage([
    { id: "second", queuedAt: 2 },
    { id: "first", queuedAt: 1 },
  ]);
  const sentIds = [];
  const definition = { storage, getLockName: createLockName(), send: async ({ id }) => sentIds.push(id) };
  const tabs = [await openTab(definition), await openTab(definition)];
  await tabs[0].enqueue("third");
  await Promise.all(tabs.map((tab) => tab.restoreMutations()));
  for (const tab of tabs) await tab.waitUntilEmpty();
  expect(sentIds).toEqual(["first", "second", "third"]);
  expect(storage.values.size).toBe(0);
});

test("a network failure is retried before the next mutation of the same lock", async () => {
  const sender = createSender();
  const tab = await openTab({ getLockName: createLockName(), send: sender.send });
  await tab.restoreMutations();
  await Promise.all([tab.enqueue("first"), tab.enqueue("second")]);
  (await sender.waitForAttempt(0)).reject(tab.createNetworkError());
  (await sender.waitForAttempt(1)).resolve();
  (await sender.waitForAttempt(2)).resolve();
  expect(sender.listIds()).toEqual(["first", "first", "second"]);
});

test("a mutation without a lock is sent synchronously, while others are pending", async () => {
  const sender = createSender();
  const tab = await openTab({ send: sender.send });
  void tab.enqueue("first");
  void tab.enqueue("second");
  expect(sender.listIds()).toEqual(["first", "second"]);
});

test("a blocked mutation is aborted, stays stored, and is sent again once it is unblocked", async () => {
  const [stopSender, promptSender] = [createSender(), createSender()];
  const storage = createStorage();
  const tab = await openTab(
    { send: stopSender.send },
    { storage, send: promptSender.send, isBlocked: () => tab.kinds[0].hasEntries() },
  );
  await tab.enqueue("prompt", 1);
  await tab.enqueue("stop", 0);
  expect(promptSender.attempts[0].signal.aborted).toBe(true);
  promptSender.attempts[0].resolve();
  stopSender.attempts[0].resolve();
  await promptSender.waitForAttempt(1);
  expect([...storage.values.keys()]).toEqual(["prompt"]);
});

test("a restored mutation is not sent while a restored mutation blocks it", async () => {
  const sender = createSender();
  const tab = await openTab(
    { storage: createStorage([{ id: "stop", queuedAt: 2 }]), send: sender.send },
    {
      storage: createStorage([{ id: "prompt", queuedAt: 1 }]),
      send: sender.send,
      isBlocked: () => tab.kinds[0].hasEntries(),
    },
  );
  await tab.restoreMutations();
  expect(sender.listIds()).toEqual(["stop"]);
});

test("no restored mutation is sent until every kind has been read", async () => {
  const sender = createSender();
  const slowRead = Promise.withResolvers();
  const tab = await openTab(
    { send: sender.send, storage: createStorage([{ id: "restored", queuedAt: 1 }]) },
    { send: sender.send, storage: { ...createStorage(), readAll: () => slowRead.promise } },
  );
  const restoration = tab.restoreMutations();
  await new Promise(setImmediate);
  void tab.enqueue("new");
  expect(sender.listIds()).toEqual(["new"]);

  slowRead.resolve([]);
  await restoration;
  expect(sender.listIds()).toEqual(["new", "restored"]);
});

test("a rejected mutation is removed, and one that needs a sign-in stays stored", async () => {
  const sender = createSender();
  const storage = createStorage();
  const rejectedIds = [];
  const tab = await openTab({ storage, send: sender.send, onRejected: ({ id }) => rejectedIds.push(id) });
  for (const [index, code] of ["UNAUTHENTICATED", "NOT_FOUND"].entries()) {
    await tab.enqueue(code);
    sender.attempts[index].reject(new tab.ApiError({ code, message: code, retryable: false }, true));
  }
  await expect.poll(() => [...storage.values.keys()]).toEqual(["UNAUTHENTICATED"]);
  expect(rejectedIds).toEqual(["NOT_FOUND"]);
  expect(sender.attempts).toHaveLength(2);
});

test("only one of the tabs that remove a mutation exclusively is the first", async () => {
  const definition = { storage: createStorage([{ id: "rejected", queuedAt: 1 }]), send: createSender().send };
  const tabs = [await openTab(definition), await openTab(definition)];
  for (const tab of tabs) await tab.restoreMutations();
  const firstTabFlags = [];
  await Promise.all(
    tabs.map(({ kinds: [kind] }) => kind.removeExclusively("rejected", (isFirstTab) => firstTabFlags.push(isFirstTab))),
  );
  expect(firstTabFlags).toEqual([true, false]);
});

test("a tab aborts a mutation that another tab has completed", async () => {
  const storage = createStorage([{ id: "prompt", queuedAt: 1 }]);
  const sender = createSender();
  const removedIds = [];
  const definition = { storage, send: sender.send, onRemovedInOtherTab: ({ id }) => removedIds.push(id) };
  for (const tab of [await openTab(definition), await openTab(definition)]) await tab.restoreMutations();
  sender.attempts[0].resolve();
  await expect.poll(() => removedIds).toEqual(["prompt"]);
  expect(sender.attempts[1].signal.aborted).toBe(true);
});

test("a mutation is sent although its storage write fails", async () => {
  const sender = createSender();
  const storage = createStorage([], { isFull: true });
  const tab = await openTab({ storage, getLockName: createLockName(), send: sender.send });
  await tab.restoreMutations();
  expect(await tab.enqueue("unsaved")).toBe(false);
  (await sender.waitForAttempt(0)).resolve();
  await tab.waitUntilEmpty();
});
