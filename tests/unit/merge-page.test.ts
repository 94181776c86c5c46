import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergePage } from "@/client/stores/merge-page";

const createPage = (path, revision, startIndex, endIndex) => ({
  conversation: { revision, leafId: path.at(-1).id, messageCount: path.length },
  messages: path.slice(startIndex, endIndex),
});

test("every loaded message is on the active path, for any sequence of pages and branch changes", async () => {
  const stepArbitrary = fc.record({
    branchIndex: fc.nat(30),
    appendCount: fc.nat(6),
    from: fc.nat(30),
    count: fc.nat(8),
    shouldRevisitPath: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(stepArbitrary, { size: "max", maxLength: 25 }), (steps) => {
      const visitedPaths = [[{ id: "root", parentId: null, depth: 0 }]];
      let loadedConversation;
      for (const [revision, { branchIndex, appendCount, from, count, shouldRevisitPath }] of steps.entries()) {
        const path = shouldRevisitPath
          ? visitedPaths[branchIndex % visitedPaths.length]
          : visitedPaths.at(-1).slice(0, branchIndex + 1);
        for (let addedCount = 0; !shouldRevisitPath && addedCount < appendCount; addedCount++)
          path.push({ id: `${revision}.${addedCount}`, parentId: path.at(-1).id, depth: path.length });
        visitedPaths.push(path);
        const page = createPage(path, revision, from % path.length, (from % path.length) + count);
        loadedConversation = mergePage(loadedConversation, page);
        expect(loadedConversation.path.map((message, depth) => message ?? path[depth])).toEqual(path);
        for (const message of page.messages) expect(loadedConversation.path[message.depth]).toEqual(message);
      }
    }),
  );
});

test("a stale page neither reverts the conversation nor marks a completed answer as streaming", () => {
  const prompt = { id: "p", parentId: null, depth: 0 };
  const createAnswer = (status) => ({ id: "a", parentId: "p", depth: 1, generation: { status } });
  const completedConversation = mergePage(undefined, createPage([prompt, createAnswer("completed")], 5, 0));
  expect(mergePage(completedConversation, createPage([prompt], 4, 0))).toBe(completedConversation);
  expect(mergePage(completedConversation, createPage([prompt, createAnswer("streaming")], 5, 0)).path[1]).toBe(
    completedConversation.path[1],
  );
});
