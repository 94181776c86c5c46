import type { GatewayEvent } from "./types";

const TAG_NAMES = ["think", "mm:think", "seed:think"];
const LEADING_TAGS = TAG_NAMES.flatMap((name) => [`<${name}>`, `</${name}>`]);

/** Returns the length of the suffix of `text` that is a prefix of `tag`, or 0. */
function getPartialTagLength(text: string, tag: string): number {
  const start = text.lastIndexOf("<");
  return start >= 0 && tag.startsWith(text.slice(start)) ? text.length - start : 0;
}

/**
 * Converts content between think tags into `reasoning.delta` events. Some hosts send reasoning that way, or send only
 * the closing tag if there was no reasoning. Only a tag at the start of the content is recognized; any other is
 * ordinary text.
 */
export async function* extractThinkTagReasoning(events: AsyncIterable<GatewayEvent>): AsyncGenerator<GatewayEvent> {
  let state: "start" | "reasoning" | "afterTag" | "answer" = "start";
  let closingTag = "";
  let buffer = "";
  function* flushBuffer(length = buffer.length): Generator<GatewayEvent> {
    const text = buffer.slice(0, length);
    buffer = buffer.slice(length);
    if (text) yield { type: state === "reasoning" ? "reasoning.delta" : "content.delta", text };
  }

  for await (const event of events) {
    if (event.type === "end" || event.type === "failure") yield* flushBuffer();
    if (event.type !== "content.delta" || state === "answer") {
      yield event;
      continue;
    }
    buffer += event.text;
    if (state === "start") {
      const trimmedBuffer = buffer.trimStart();
      const tag = LEADING_TAGS.find((candidate) => trimmedBuffer.startsWith(candidate));
      if (tag) {
        state = tag.startsWith("</") ? "afterTag" : "reasoning";
        closingTag = tag.replace("<", "</");
        buffer = trimmedBuffer.slice(tag.length);
      } else if (!LEADING_TAGS.some((candidate) => candidate.startsWith(trimmedBuffer))) state = "answer";
    }
    if (state === "reasoning") {
      const closingIndex = buffer.indexOf(closingTag);
      yield* flushBuffer(closingIndex < 0 ? buffer.length - getPartialTagLength(buffer, closingTag) : closingIndex);
      if (closingIndex >= 0) {
        state = "afterTag";
        buffer = buffer.slice(closingTag.length);
      }
    }
    if (state === "afterTag") {
      buffer = buffer.trimStart();
      if (buffer) state = "answer";
    }
    if (state === "answer") yield* flushBuffer();
  }
}
