import { renderToStaticMarkup } from "react-dom/server";
import { LinkDefinitionsContext } from "@/features/markdown/links";
import { renderNodes } from "@/features/markdown/nodes";
import { getStablePrefix, completePartialBlocks } from "@/features/markdown/streaming/partial-syntax";
import { listDefinitions } from "@/features/markdown/streaming/labels";
import { MarkdownDocument } from "@/features/markdown/streaming/markdown-document";
import { parseMarkdown } from "@/features/markdown/syntax/parse";

export function renderBlocksToHtml(blocks) {
  const definitionNodes = blocks.flatMap(listDefinitions).filter(({ type }) => type === "definition");
  const definitions = Object.fromEntries(definitionNodes.reverse().map((link) => [link.identifier, link]));
  return renderToStaticMarkup(
    <LinkDefinitionsContext value={definitions}>{renderNodes(blocks, true)}</LinkDefinitionsContext>,
  );
}

/** Renders `text` with a single parse, without the incremental parser. */
export const renderMarkdownToHtml = (text) => renderBlocksToHtml(parseMarkdown(text, new Set()).children);

/**
 * Parses `chunks` incrementally, as the browser client does, and returns the blocks of the complete text. `onFrame`
 * receives the blocks displayed after each chunk.
 */
export function parseIncrementally(chunks, { elisionIntervalCharacters, onFrame } = {}) {
  const document = new MarkdownDocument(elisionIntervalCharacters);
  let text = "";
  for (const chunk of chunks) {
    const stablePrefix = getStablePrefix((text += chunk));
    const blocks = document.update(stablePrefix);
    onFrame?.(completePartialBlocks(blocks, stablePrefix));
  }
  return document.update(text);
}
