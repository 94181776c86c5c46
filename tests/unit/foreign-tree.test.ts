import * as fc from "fast-check";
import { expect, test } from "vitest";
import { convertExternalConversation } from "@/lib/import-export/external-conversation";
import { readJsonItems } from "@/lib/import-export/json-item-reader";

const nodesArbitrary = fc
  .array(fc.tuple(fc.nat(), fc.constantFrom("user", "assistant", "hidden"), fc.integer({ min: 1, max: 5 })), {
    minLength: 1,
    maxLength: 40,
    size: "max",
  })
  .map((rows) =>
    rows.map(([randomIndex, role, createdAt], index) => ({
      key: `k${index}`,
      parentKey: `k${index - 1 - (randomIndex % 3)}`,
      fragment: role === "hidden" ? undefined : { role, text: `<${index}>`, createdAt },
    })),
  );

test("every path of an exported tree has the same text after import, regardless of node order", async () => {
  await fc.assert(
    fc.property(nodesArbitrary, fc.nat(), (nodes, randomIndex) => {
      const currentNode = nodes[randomIndex % nodes.length];
      const importNodes = (inputNodes) =>
        convertExternalConversation({
          source: "ChatGPT",
          providerName: "",
          key: "c",
          createdAt: 1,
          currentKey: currentNode.key,
          nodes: inputNodes,
        });
      const { messages, leafId } = importNodes(nodes);
      const getOriginalPathText = (node) =>
        node ? getOriginalPathText(nodes.find(({ key }) => key === node.parentKey)) + (node.fragment?.text ?? "") : "";
      const pathTextById = new Map([[null, ""]]);
      for (const { id, parentId, text, role } of messages) {
        expect(pathTextById.has(parentId)).toBe(true);
        expect([role, messages.find((message) => message.id === parentId)?.role]).not.toEqual([
          "assistant",
          "assistant",
        ]);
        pathTextById.set(id, pathTextById.get(parentId) + text.replaceAll("\n", ""));
      }
      for (const node of nodes)
        expect([...pathTextById.values()].some((path) => path.startsWith(getOriginalPathText(node)))).toBe(true);
      expect(["", ...nodes.map(getOriginalPathText)]).toEqual(expect.arrayContaining([...pathTextById.values()]));
      if (getOriginalPathText(currentNode)) expect(pathTextById.get(leafId)).toBe(getOriginalPathText(currentNode));
      expect(new Set(importNodes(nodes.toReversed()).messages.map(({ id }) => id))).toEqual(
        new Set(messages.map(({ id }) => id)),
      );
    }),
  );
});

test("streamed JSON items equal the result of JSON.parse for any chunk size", () =>
  fc.assert(
    fc.property(
      fc.array(fc.jsonValue({ stringUnit: "grapheme" })),
      fc.boolean(),
      fc.integer({ min: 1, max: 40 }),
      async (items, isWrapped, chunkSize) => {
        const bytes = Buffer.from(
          JSON.stringify(isWrapped ? { before: [[1]], conversations: items, after: [2] } : items),
        );
        const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
          bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
        );
        const parsedItems = [];
        for await (const item of readJsonItems(chunks, () => {})) parsedItems.push(item);
        expect(JSON.stringify(parsedItems)).toBe(JSON.stringify(items));
      },
    ),
  ));
