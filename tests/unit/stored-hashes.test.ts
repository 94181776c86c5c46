// The expected hashes are stored in users' databases. Some inputs include property names, so a rename can change them.
import { expect, test } from "vitest";
import { listEditTargets } from "@/lib/agent-proxy/edit-targets";
import { API_FORMATS } from "@/lib/api-formats/api-formats";
import { readHistory } from "@/lib/api-formats/history";
import { computePromptMetadata } from "@/lib/recordings/turn-metadata";

const BODIES = {
  messages: {
    system: "Be brief.",
    tools: [{ name: "read", input_schema: { type: "object" } }],
    messages: [
      { role: "user", content: "Read a.txt" },
      { role: "assistant", content: [{ type: "tool_use", id: "call_0", name: "read", input: { path: "a.txt" } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "call_0", content: "alpha" }] },
      { role: "user", content: "Summarize it" },
    ],
  },
  responses: {
    instructions: "Be brief.",
    tools: [{ type: "function", name: "read", parameters: { type: "object" } }],
    input: [
      { role: "user", content: "Read a.txt" },
      { type: "function_call", call_id: "call_0", name: "read", arguments: '{"path":"a.txt"}' },
      { type: "function_call_output", call_id: "call_0", output: "alpha" },
      { role: "user", content: "Summarize it" },
    ],
  },
  chat: {
    tools: [{ type: "function", function: { name: "read", parameters: { type: "object" } } }],
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Read a.txt" },
      { role: "assistant", tool_calls: [{ id: "call_0", function: { name: "read", arguments: '{"path":"a.txt"}' } }] },
      { role: "tool", tool_call_id: "call_0", content: "alpha" },
      { role: "user", content: "Summarize it" },
    ],
  },
};

test.for([
  {
    formatName: "messages",
    expected: {
      threadHistory: "b6ea580f14a93074",
      editedElement: "17d6c93d562b81a5",
      editedText: "679dd71e27ec2b97",
      turnSystem: "fecef222d7732bb7",
      turnTools: "aaed3bbacabcd595",
      turnHistory: "1949c9a10749b45d",
    },
  },
  {
    formatName: "responses",
    expected: {
      threadHistory: "b66df81da09b2e53",
      editedElement: "cd06b40406294d5e",
      editedText: "0cc974489be5adfd",
      turnSystem: "fecef222d7732bb7",
      turnTools: "937c88329b1841ad",
      turnHistory: "53c1d28dca5234ef",
    },
  },
  {
    formatName: "chat",
    expected: {
      threadHistory: "b66df81da09b2e53",
      editedElement: "cd06b40406294d5e",
      editedText: "0cc974489be5adfd",
      turnSystem: "fecef222d7732bb7",
      turnTools: "9660b29a61cc150c",
      turnHistory: "53c1d28dca5234ef",
    },
  },
] as const)(
  "a request in the $formatName format keeps the hashes that threads, saved edits and recordings store",
  ({ formatName, expected }) => {
    const body = BODIES[formatName];
    const editTarget = listEditTargets(formatName, body).findLast(({ section }) => section === "newest");
    const prompt = API_FORMATS[formatName].readPrompt(body);
    const metadata = computePromptMetadata(prompt, { modelId: "", startedAt: 0 }, undefined);

    expect({
      threadHistory: readHistory(formatName, body).at(-1)?.historyHash,
      editedElement: editTarget?.positionHash,
      editedText: editTarget?.texts[0]?.positionHash,
      turnSystem: metadata.systemHash,
      turnTools: metadata.toolsHash,
      turnHistory: metadata.historyHash,
    }).toEqual(expected);
  },
);
