import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "dotenv";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { updateEnvFile } from "@/cli/support/env-file";
import { splitPromptParts } from "@/features/message/prompt-parts";
import { extractThinkTagReasoning } from "@/lib/gateway/think-tag";
import { describeValidationError, parseConversation } from "@/lib/import-export/format-detection";
import { parseStreamLine } from "@/lib/ollama/chat-gateway";
import { CompletionReader } from "@/lib/openrouter/stream";
import { isAppError } from "@/lib/core/errors";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { createMutatedJsonArbitrary } from "../support/json-arbitraries";
import { buildChatGptChat, buildClaudeChat, buildLinearChatGptChat } from "../support/sample-exports";
import { splitRandomly, createSeededRandom } from "../support/random";

const createTextArbitrary = (...fragments) =>
  fc.array(fc.constantFrom(...fragments), { maxLength: 14 }).map((selectedFragments) => selectedFragments.join(""));

test("think tag extraction is independent of chunk boundaries", async () => {
  const getRandomInteger = createSeededRandom(2);
  const partsArbitrary = fc.tuple(
    fc.constantFrom("", "<think>", "\n<think>"),
    createTextArbitrary("<think>", "</think>", "</th", "<", " ", "\n", "a"),
  );
  await fc.assert(
    fc.property(partsArbitrary, async (parts) => {
      const fullText = parts.join("");
      const deltas = splitRandomly(fullText, getRandomInteger, 9).map((text) => ({ type: "content.delta", text }));
      const textByEventType = { "reasoning.delta": "", "content.delta": "", end: "" };
      for await (const { type, text = "" } of extractThinkTagReasoning([...deltas, { type: "end" }]))
        textByEventType[type] += text;
      const [, reasoning = "", answer = fullText] =
        /^\s*(?:<think>([^]*?)(?:<\/think>\s*|$)|<\/think>\s*)([^]*)/.exec(fullText) ?? [];
      expect([textByEventType["reasoning.delta"], textByEventType["content.delta"]]).toEqual([reasoning, answer]);
    }),
  );
});

test("splitting a prompt into parts removes only code fences and empty lines", async () => {
  const listNonFenceLines = (text) => text.split("\n").filter((line) => !/^(`{3,}[^\s`]*\s*)?$/.test(line));
  await fc.assert(
    fc.property(createTextArbitrary("```\n", "````\n", "```js\n", "`", "\n", "a", " b\n", "\r"), (prompt) => {
      expect(splitPromptParts(prompt).flatMap(({ text }) => listNonFenceLines(text))).toEqual(
        listNonFenceLines(prompt),
      );
    }),
  );
});

test("a value written to a .env file round-trips, or is rejected with the file unchanged", async () => {
  const directory = mkdtempSync(join(tmpdir(), "spchat-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, ".env");
  await fc.assert(
    fc.property(createTextArbitrary("a", "/", " ", "#", "'", '"', "`", "\\", "\\n", "\n", "$", "=", "é"), (value) => {
      writeFileSync(path, "DATA_DIR=old\nPORT=1\n");
      let expected = value;
      try {
        updateEnvFile(path, { DATA_DIR: value });
      } catch (error) {
        expect([isAppError(error), /['\n\\]/.test(value)]).toEqual([true, true]);
        expected = "old";
      }
      updateEnvFile(path, { NOTE: "it's `last`", OTHER: "a b" });
      expect(parse(readFileSync(path))).toEqual({ DATA_DIR: expected, PORT: "1", NOTE: "it's `last`", OTHER: "a b" });
    }),
  );
});

test("a malformed OpenRouter chunk does not prevent later chunks from being read", async () => {
  const delta = {
    content: "Hi",
    reasoning_details: [{ text: "Hm" }],
    tool_calls: [{ index: 0, id: "1", function: { name: "f", arguments: "{" } }],
    annotations: [
      { url_citation: { url: "https://example.org", title: "T" }, file: { name: "a", content: [{ text: "b" }] } },
    ],
    images: [{ image_url: { url: "data:image/png;base64,AAAA" } }],
  };
  const usage = {
    prompt_tokens: 1,
    completion_tokens: 1,
    cost: 0.1,
    cost_details: {},
    prompt_tokens_details: { cached_tokens: 1 },
  };
  const validChunk = {
    id: "1",
    model: "m",
    choices: [{ delta, finish_reason: null, error: null }],
    usage,
    error: null,
  };
  await fc.assert(
    fc.property(
      createMutatedJsonArbitrary(validChunk, ["error", "stop", { code: 502, metadata: { raw: "{" } }]),
      (chunk) => {
        const reader = new CompletionReader(SIMULATOR_KEY);
        const nextChunk = { choices: [{ delta: { content: "Next" } }] };
        const events = [chunk, nextChunk]
          .flatMap((streamChunk) => [...reader.read(JSON.stringify(streamChunk))])
          .concat([...reader.finish()]);
        expect(events).toContainEqual({ type: "content.delta", text: "Next" });
        expect(events.at(-1).type).toMatch(/^(end|failure)$/);
        for (const { cost = 0 } of events) expect(cost).toBeGreaterThanOrEqual(0);
      },
    ),
  );
});

test("a malformed Ollama line yields valid events or throws an AppError", async () => {
  const validLine = {
    message: { thinking: "Hm", content: "Hi" },
    done: true,
    eval_count: 1,
    prompt_eval_count: 1,
    error: null,
  };
  await fc.assert(
    fc.property(createMutatedJsonArbitrary(validLine, ["length", "not found"]), (line) => {
      let events = [];
      try {
        events = [...parseStreamLine(line)];
      } catch (error) {
        if (!isAppError(error)) throw error;
      }
      for (const { text = "", promptTokens = 0, completionTokens = 0 } of events)
        expect([typeof text, promptTokens >= 0, completionTokens >= 0]).toEqual(["string", true, true]);
    }),
  );
});

const MARKUP_FRAGMENTS = [
  "\uE200",
  "\uE201",
  "\uE202",
  "entity",
  "url",
  "null",
  '["a",{}]',
  "【1†a】",
  "<antThinking>",
  "</antThinking>",
  '<antArtifact language="js">',
  "</antArtifact>",
  "\n",
];

test("a malformed ChatGPT or Claude conversation is parsed as a tree, or rejected with a reason", async () => {
  const source = { url: "https://example.org", title: "T" };
  const metadata = {
    attachments: [{ id: "f", name: "f.txt" }],
    citations: [{ start_ix: 0, metadata: source }],
    content_references: [{ items: [source], sources: [source] }],
  };
  const chatGptConversation = buildChatGptChat("Chat", [
    ["a", null, "user", "Hi"],
    ["b", "a", "assistant", "So 【1†a】", { metadata }],
    ["c", "b", "assistant", '{"type":"code/js","content":"1"}', { recipient: "canmore.create_textdoc" }],
  ]);
  const content = [
    { type: "text", text: "So", citations: [{ details: source }] },
    { type: "tool_use", name: "artifacts", input: { content: "1", language: "js" } },
  ];
  const claudeConversation = buildClaudeChat("Chat", [
    ["a", "human", "Hi", { attachments: [{ file_name: "f", extracted_content: "x" }] }],
    ["b", "assistant", "", { content, parent_message_uuid: "a" }],
  ]);
  const replacementValues = ["a", "b", "user", "tool", "assistant"];
  await fc.assert(
    fc.property(
      fc.oneof(
        createMutatedJsonArbitrary(chatGptConversation, replacementValues),
        createMutatedJsonArbitrary(claudeConversation, replacementValues),
      ),
      (item) => {
        let messages = [];
        try {
          ({ messages } = parseConversation(item));
        } catch (error) {
          if (!describeValidationError(error)) throw error;
        }
        const visitedIds = [null];
        for (const { id, parentId, text, createdAt } of messages) {
          expect([visitedIds.includes(parentId), typeof text, new Date(createdAt).getTime()]).toEqual([
            true,
            "string",
            createdAt,
          ]);
          visitedIds.push(id);
        }
      },
    ),
  );
});

test("the text around vendor markup in an imported answer is preserved", async () => {
  await fc.assert(
    fc.property(createTextArbitrary(...MARKUP_FRAGMENTS), (vendorMarkup) => {
      const answer = `Before\n${vendorMarkup}\nAfter`;
      const claudeConversation = buildClaudeChat("Chat", [
        ["a", "human", "Hi"],
        ["b", "assistant", answer],
      ]);
      for (const item of [buildLinearChatGptChat("Chat", ["Hi", answer]), claudeConversation])
        expect(parseConversation(item).messages[1].text).toMatch(/^Before[^]*After$/);
    }),
  );
});
