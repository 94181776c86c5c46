import type { RootContent } from "mdast";
import { memo, useMemo, useState } from "react";
import { LruCache } from "@/protocol/lru-cache";
import { SelectionPreserver } from "./selection-preserver";
import { LinkDefinitionsContext, type LinkTarget } from "./links";
import { renderNodes } from "./nodes";
import { PlainText } from "./plain-text";
import styles from "./prose.module.css";
import { getStablePrefix, completePartialBlocks } from "./streaming/partial-syntax";
import { listDefinitions } from "./streaming/labels";
import { MarkdownDocument } from "./streaming/markdown-document";

const completedAnswerCache = new LruCache<RootContent[] | null>(150);

function parseBlocks(document: MarkdownDocument, rawText: string, isStreaming: boolean): RootContent[] | null {
  const text = rawText.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (!isStreaming) return completedAnswerCache.getOrCompute(text, () => document.update(text));
  const stableText = getStablePrefix(text);
  const blocks = document.update(stableText);
  return blocks && completePartialBlocks(blocks, stableText);
}

/**
 * Serializes the link definitions in `blocks` as JSON; the first definition of a label takes precedence. The string is
 * a memoization key, so the context value changes only when a definition changes.
 */
function serializeDefinitions(blocks: RootContent[]): string {
  const linkDefinitions = blocks.flatMap(listDefinitions).filter((definition) => definition.type === "definition");
  return JSON.stringify(
    Object.fromEntries(linkDefinitions.reverse().map(({ identifier, url, title }) => [identifier, { url, title }])),
  );
}

export const Markdown = memo(function Markdown({ text, isStreaming }: { text: string; isStreaming: boolean }) {
  const [document] = useState(() => new MarkdownDocument());
  const blocks = parseBlocks(document, text, isStreaming);
  const serializedDefinitions = serializeDefinitions(blocks ?? []);
  const definitions = useMemo(
    (): Record<string, LinkTarget> => JSON.parse(serializedDefinitions),
    [serializedDefinitions],
  );
  return (
    <SelectionPreserver>
      <div className={styles.prose}>
        {blocks ? (
          <LinkDefinitionsContext value={definitions}>{renderNodes(blocks, true)}</LinkDefinitionsContext>
        ) : (
          <PlainText text={text} />
        )}
      </div>
    </SelectionPreserver>
  );
});
