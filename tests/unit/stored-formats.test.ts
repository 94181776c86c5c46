/**
 * The literals in this file are the formats in browser storage. Changing a format requires a new storage version and a
 * migration.
 */
import { describe, expect, test } from "vitest";
import { requestMapper } from "@/client/api/queued-requests";
import { migrateEntry } from "@/client/storage/migrate-storage";
import { draftMapper } from "@/client/stores/draft-store";
import { buildOptimisticMessages } from "@/client/stores/optimistic-messages";
import { conversationMutationMapper, outboxEntryMapper } from "@/client/stores/outbox-store";
import { queuedFileMapper } from "@/client/stores/upload-store";
import { readFixtureJson } from "../support/release-fixture";

const attachment = { id: "hash", name: "notes.txt", kind: "text", holdId: "lease" };
const file = new File(["Notes"], "notes.txt");

const storedDraft = {
  text: "Hello",
  files: [attachment],
  modelId: "a/one",
  comparedModelIds: ["a/one", "b/two"],
  comparedPromptId: "earlier",
  projectId: "project",
  temporary: true,
  excludedAttachmentKeys: ["hash/old.txt"],
  optionChanges: { effort: "low" },
  optionsSavedRevision: 7,
};
const storedOutboxEntry = {
  id: "answer",
  queuedAt: 5,
  conversationId: "conversation",
  createsConversation: true,
  path: "/api/chat",
  body: { text: "Hello" },
  promptId: "prompt",
  promptDepth: 2,
  siblingIds: ["original", "prompt"],
  answers: [{ id: "answer", modelId: "a/one", modelName: "One", provider: "A" }],
  initialAnswerText: "Partial",
  replacedAnswerId: "replaced",
  prompt: { parentId: "parent", selectsParent: true, editedPromptId: "original", draft: storedDraft },
};
const storedRequest = { id: "5", queuedAt: 5, method: "PATCH", path: "/api/conversations/1", body: { title: "New" } };
const storedStop = { id: "answer", queuedAt: 0, conversationId: "conversation" };
const storedUpload = { id: "upload", queuedAt: 5, draftKey: "new", name: "notes.txt", file };

test.each([
  ["a draft", draftMapper, storedDraft],
  ["an outbox entry", outboxEntryMapper, storedOutboxEntry],
  ["a queued request", requestMapper, storedRequest],
  ["a Stop request or an option save", conversationMutationMapper, storedStop],
  ["an upload", queuedFileMapper, storedUpload],
])("%s is stored with exactly the fields of version 2", (_title, mapper, storedValue) => {
  expect(mapper.toStored({ ...mapper.fromStored(storedValue), inMemoryField: true })).toEqual(storedValue);
});

describe("the migration of version 1", () => {
  const draftV1 = {
    text: "Hello",
    files: [attachment],
    modelId: "a/one",
    comparedIds: ["a/one", "b/two"],
    comparedFor: "earlier",
    projectId: "project",
    temporary: true,
    leftOutIds: ["hash/old.txt"],
    pendingOptions: { changes: { effort: "low" }, savedRevision: 7 },
  };
  const { id, queuedAt, ...requestV1 } = storedRequest;

  test.each([
    ["draft:conversation/prompt", draftV1, "draft.v2:conversation/prompt", storedDraft],
    [`owed:${queuedAt}`, requestV1, `request.v2:${id}`, storedRequest],
    ["stop:answer", "conversation", "stop.v2:answer", storedStop],
    [
      "upload:upload",
      { id: "upload", draftKey: "new", name: "notes.txt", file, sequence: 5 },
      "upload.v2:upload",
      storedUpload,
    ],
  ])("keeps every field of %s", (key, value, expectedKey, expectedValue) => {
    expect(migrateEntry(key, value)).toEqual([[expectedKey, expectedValue]]);
  });

  test("queues a save of unsaved options, except for a new conversation", () => {
    const draft = { text: "", optionChanges: { webSearch: true } };
    expect(migrateEntry("draft:conversation", { text: "", webSearch: true })).toEqual([
      ["draft.v2:conversation", draft],
      ["options.v2:conversation", { id: "conversation", queuedAt: 0, conversationId: "conversation" }],
    ]);
    expect(migrateEntry("draft:new", { text: "", webSearch: true })).toEqual([["draft.v2:new", draft]]);
  });

  const [releaseKey, releaseJson] = Object.entries(readFixtureJson("browser-storage.json")).find(([key]) =>
    key.startsWith("outbox:"),
  );
  const releaseEntry = JSON.parse(releaseJson);
  const [prompt, answer] = releaseEntry.tail;
  const otherAnswer = { ...answer, id: "other", generation: { ...answer.generation, id: "other", modelId: "b/two" } };
  const parent = { id: prompt.parentId, depth: prompt.depth - 1, role: "assistant", text: "Selected" };
  const confirmedPath = Array.from({ length: answer.depth + 1 })
    .with(parent.depth, { ...parent, id: "unselected", compared: [{ ...parent, id: "unselected" }, parent] })
    .with(answer.depth, { ...otherAnswer, compared: [otherAnswer, { ...otherAnswer, id: "replaced" }] });
  const continuation = { ...answer, text: "Partial", siblingIds: ["other", "replaced", answer.id] };
  const migrateOutboxEntry = (changes) =>
    outboxEntryMapper.fromStored(migrateEntry(releaseKey, { ...releaseEntry, ...changes })[0][1]);

  test.each([
    ["the release's prompt", {}],
    [
      "an edit with a file",
      { tail: [{ ...prompt, files: [attachment], siblingIds: ["original", prompt.id] }, answer] },
    ],
    ["a comparison", { rivalIds: ["other"], tail: [prompt, { ...answer, compared: [answer, otherAnswer] }] }],
    ["a prompt that selects a compared answer", { tail: [parent, prompt, answer] }],
    ["a merge", { tail: [{ ...answer, siblingIds: ["other", answer.id] }] }],
    [
      "a continuation in a comparison",
      { body: { replaces: "replaced" }, tail: [{ ...continuation, compared: [otherAnswer, continuation] }] },
    ],
  ])("resends the same request and draws the same messages for %s", (_title, changes) => {
    const { answerId, conversationId, path, body, tail } = { ...releaseEntry, ...changes };
    const entry = migrateOutboxEntry(changes);
    expect(entry).toMatchObject({ id: answerId, conversationId, path, body });
    expect(buildOptimisticMessages(entry, confirmedPath)).toEqual(tail);
  });

  test("keeps what restores a rejected prompt", () => {
    const { createsConversation, prompt: migratedPrompt } = migrateOutboxEntry({
      startsConversation: true,
      modes: { temporary: true, projectId: "project", webSearch: true },
      edit: { promptId: "original", leftOutIds: ["hash"] },
    });
    expect(createsConversation).toBe(true);
    expect(migratedPrompt.editedPromptId).toBe("original");
    expect(migratedPrompt.draft).toEqual({
      text: "Sent while offline",
      modelId: "lumen/swift-2",
      temporary: true,
      projectId: "project",
      excludedAttachmentKeys: ["hash"],
      pendingOptions: { changes: { webSearch: true } },
    });
  });

  test("treats a prompt with siblings as an edit", () => {
    const tail = [{ ...prompt, siblingIds: ["original", prompt.id] }, answer];
    expect(migrateOutboxEntry({ tail }).prompt.editedPromptId).toBe("original");
  });
});
