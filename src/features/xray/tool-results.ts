import type { Block, ParsedMessage } from "@/protocol/xray";

export type ResultBlock = Extract<Block, { kind: "result" }>;

/**
 * Maps each tool call to its result. Ids can repeat, so a result is paired with the first unpaired call of that id in
 * the latest assistant turn.
 */
export function pairToolResults(messages: ParsedMessage[]): Map<Block, ResultBlock> {
  const resultsByCall = new Map<Block, ResultBlock>();
  let pendingCalls: Extract<Block, { kind: "call" }>[] = [];
  messages.forEach(({ role, blocks }, index) => {
    if (role === "assistant" && messages[index - 1]?.role !== "assistant") pendingCalls = [];
    for (const block of blocks) {
      if (block.kind === "call") pendingCalls.push(block);
      if (block.kind !== "result") continue;
      const call = pendingCalls.find((candidate) => candidate.id === block.id && !resultsByCall.has(candidate));
      if (call) resultsByCall.set(call, block);
    }
  });
  return resultsByCall;
}
