import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileContext } from "@/lib/context/compile-context";
import { HOUR_MS } from "@/protocol/time";
import { estimateTokens } from "@/protocol/token-estimate";
import { countPromptTokens } from "../simulator/request-validation";

const textArbitrary = fc.oneof(
  fc.lorem({ maxCount: 80 }),
  fc.string({ unit: "grapheme", maxLength: 300, size: "max" }),
  fc.constantFrom("", " \n"),
);
const fileArbitrary = fc
  .record({
    kind: fc.constantFrom("image", "pdf", "text"),
    bytes: fc.constantFrom(1000, 2_000_000),
    text: textArbitrary,
    parsed: fc.boolean(),
  })
  .map((file) => ({ ...file, name: "a file", tokens: file.kind === "text" ? estimateTokens(file.text) : 1600 }));
const messageArbitrary = fc.record({
  text: textArbitrary,
  files: fc.oneof({ arbitrary: fc.constant([]), weight: 5 }, fc.array(fileArbitrary, { maxLength: 2 })),
  pinned: fc.nat(9).map((value) => value === 5),
  relevant: fc.boolean(),
});

function buildContextInput({ messages, prompt, vision, summary, ...overrides }) {
  let ancestorTextTokens = 0;
  const path = [...messages.slice(messages.length % 2), prompt].map((message, depth) => {
    const text = message.text.trim() || message === prompt ? `<${depth}>${message.text}` : message.text;
    const pathMessage = {
      ...message,
      id: `message ${depth}`,
      text,
      depth,
      role: depth % 2 ? "assistant" : "user",
      tokens: estimateTokens(text),
      ancestorTextTokens,
      createdAt: depth * 7 * HOUR_MS,
      pinnedText: message.pinned ? text : null,
    };
    ancestorTextTokens += pathMessage.tokens + 5;
    return pathMessage;
  });
  const history = path.slice(0, -1).reverse();
  return {
    fileCapTokens: 200_000,
    ...overrides,
    path,
    model: { name: "Model", capabilities: { vision, files: vision } },
    timeZone: "America/Toronto",
    startedAt: 0,
    projectFiles: [],
    prompt: path.at(-1),
    iterateHistory: () => history,
    retainedMessages: history.filter(({ pinned, files }) => pinned || files.length > 0),
    loadFile: (file) => file,
    findSummary: (firstDepth) => ({ text: summary, lastDepth: firstDepth - 1 }),
    findRelevantMessages: (firstDepth) => path.slice(0, firstDepth).filter(({ relevant }) => relevant),
  };
}

const createInputArbitrary = (windowTokens = fc.integer({ min: 400, max: 20_000 })) =>
  fc
    .record({
      messages: fc.array(messageArbitrary, { maxLength: 40, size: "max" }),
      prompt: messageArbitrary,
      vision: fc.boolean(),
      summary: textArbitrary,
      instructions: fc.array(textArbitrary, { maxLength: 2 }),
      memory: fc.array(fc.lorem(), { maxLength: 2 }),
      windowTokens,
      answerTokens: fc.integer({ min: 16, max: 32_768 }),
      historyCapTokens: fc.constantFrom(1000, 5000, 1e7),
      ratio: fc.constantFrom(0.5, 1, 1.8),
    })
    .map(buildContextInput);

const assertContextProperty = (arbitrary, assertContext) =>
  fc.assert(
    fc.property(arbitrary, (input) => {
      const context = compileContext(input);
      fc.pre(context.fitsWindow);
      assertContext(context, input, context.turns.map(({ text }) => text).join("\n"));
    }),
  );

test("a request fits the window with its answer in any script, also for a model that counts more tokens than the estimate", async () => {
  await assertContextProperty(createInputArbitrary(), ({ turns, maxTokens }, { windowTokens, answerTokens, ratio }) => {
    const messages = turns.map(({ text, files }) => ({
      content: [
        { type: "text", text },
        ...files.map((file) => (file.needsParsing ? { type: "text", text: file.text } : { type: "image_url" })),
      ],
    }));
    expect((countPromptTokens({ messages }) - 30) * Math.max(1, ratio) + 30 + maxTokens).toBeLessThanOrEqual(
      windowTokens,
    );
    expect(maxTokens).toBeGreaterThanOrEqual(Math.min(256, answerTokens));
  });
});

test("roles alternate starting with the user, no message is empty, and a model receives only supported files", async () => {
  await assertContextProperty(createInputArbitrary(), ({ turns }, { model, prompt }) => {
    const chatMessages = turns.filter(({ role }) => role !== "system");
    expect(chatMessages.map(({ role }) => role)).toEqual(
      chatMessages.map((_, index) => (index % 2 ? "assistant" : "user")),
    );
    expect(turns.every(({ text, files }) => text.trim() || files.length > 0)).toBe(true);
    expect(chatMessages.at(-1).text).toContain(prompt.text);
    const files = turns.flatMap((modelMessage) => modelMessage.files);
    expect(model.capabilities.vision || files.every(({ kind }) => kind !== "image")).toBe(true);
    expect(files.reduce((sum, { bytes }) => sum + (bytes * 4) / 3, 0)).toBeLessThan(6_000_000);
  });
});

test("every message from firstDepth on is included, and the history cap excludes no pinned message", async () => {
  await assertContextProperty(
    createInputArbitrary(fc.constant(1_000_000)),
    ({ report: { firstDepth } }, { path, historyCapTokens }, requestText) => {
      for (const message of path)
        if (message.depth >= firstDepth || message.pinned) expect(requestText).toContain(message.text.trim());
      const historyTokens = path.at(-1).ancestorTextTokens - path[firstDepth].ancestorTextTokens;
      if (firstDepth < path.length - 3) expect(historyTokens).toBeLessThanOrEqual(historyCapTokens);
    },
  );
});

const buildUniformInput = (messageCount, text, overrides) => {
  const message = { text, files: [] };
  const defaultFields = {
    messages: Array(messageCount).fill(message),
    prompt: { ...message },
    summary: "",
    instructions: [],
    memory: [],
    ratio: 1,
  };
  return buildContextInput({
    ...defaultFields,
    windowTokens: 1e6,
    answerTokens: 16_384,
    historyCapTokens: 1e7,
    ...overrides,
  });
};

test("the start of the history moves in large steps", () => {
  for (const overrides of [{ historyCapTokens: 16_000 }, { windowTokens: 32_000 }]) {
    const firstDepths = Array.from(
      { length: 100 },
      (_, exchangeIndex) =>
        compileContext(buildUniformInput(2 * exchangeIndex, "word ".repeat(300), overrides)).report.firstDepth,
    );
    expect(new Set(firstDepths).size).toBeLessThanOrEqual(11);
    expect(firstDepths.at(-1)).toBeGreaterThan(100);
  }
});

test("all messages are included while they fit, up to a thousand messages", () => {
  expect(compileContext(buildUniformInput(10, "ok")).turns).toHaveLength(12);
  expect(compileContext(buildUniformInput(3000, "ok")).turns.length).toBeLessThanOrEqual(1000);
});
