import { expect, test } from "vitest";
import { separateReasoningHeadings } from "@/features/message/reasoning-headings";
import { extractThinkTagReasoning } from "@/lib/gateway/think-tag";
import { CompletionReader } from "@/lib/openrouter/stream";
import { chatCompletionsFormat } from "@/lib/api-formats/chat-completions";

async function readContents(contents) {
  const reader = new CompletionReader("");
  const chunks = contents.map((content) => JSON.stringify({ choices: [{ delta: { content } }] }));
  const events = [...[...chunks, "[DONE]"].flatMap((chunk) => [...reader.read(chunk)]), ...reader.finish()];
  const output = { reasoning: "", text: "" };
  for await (const { type, text = "" } of extractThinkTagReasoning(events))
    output[type === "reasoning.delta" ? "reasoning" : "text"] += text;
  return output;
}

test("content sent as a list of parts loses neither its text nor its thinking", async () => {
  const contents = [
    [{ type: "thinking", thinking: [{ type: "text", text: "Add " }] }],
    [{ type: "thinking", thinking: "them." }, { type: "text", text: "It is " }, { type: "reference" }, "four"],
    ".",
  ];
  expect(await readContents(contents)).toEqual({ reasoning: "Add them.", text: "It is four." });
});

test("a recorded response whose content is a list of parts yields reasoning and text blocks", () => {
  const content = [
    { type: "thinking", thinking: [{ type: "text", text: "Add them." }] },
    { type: "text", text: "Four." },
  ];
  expect(chatCompletionsFormat.readResponse([{ choices: [{ delta: { content } }] }]).blocks).toEqual([
    { kind: "reasoning", text: "Add them." },
    { kind: "text", text: "Four." },
  ]);
});

test.for([
  ["</mm:think>Four.", "", "Four."],
  ["\n</think>\n\nFour.", "", "Four."],
  ["<mm:think>Add them</mm:think>Four.", "Add them", "Four."],
  ["The tag `</mm:think>` ends it.", "", "The tag `</mm:think>` ends it."],
  ["</mm:th", "", "</mm:th"],
])(
  "%j has the reasoning %j and the text %j, in one chunk or one chunk per character",
  async ([content, reasoning, text]) => {
    expect(await readContents([content])).toEqual({ reasoning, text });
    expect(await readContents([...content])).toEqual({ reasoning, text });
  },
);

test.for([
  ["**Plan**\n\nI see two rows.**Adding rows**\n\nSo 4.", "**Plan**\n\nI see two rows.\n\n**Adding rows**\n\nSo 4."],
  ["Let's go!**Adding ro", "Let's go!\n\n**Adding ro"],
  ["**Planning****Adding rows**", "**Planning**\n\n**Adding rows**"],
])("a heading joined to the summary before it starts a paragraph: %j", ([text, expected]) => {
  expect(separateReasoningHeadings(text)).toBe(expected);
});

test.for([
  "**Done.**Then more **bold**",
  "See e.g.**this one** for more.",
  "```py\ny = f(x)**n**\n```",
  "So (a+b)**2 and (c)**2",
  "- ***Both***\n",
  "Two rows.\n\n**Adding rows**\n",
])("other bold text and code are unchanged: %j", (text) => {
  expect(separateReasoningHeadings(text)).toBe(text);
});
