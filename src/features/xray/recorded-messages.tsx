import { Fragment, type Ref } from "react";
import { parseJson } from "@/protocol/json";
import { indentJson } from "@/protocol/json-tokens";
import type { Block, ParsedMessage } from "@/protocol/xray";
import { pairToolResults, type ResultBlock } from "./tool-results";
import { useXray } from "@/client/stores/xray-store";
import styles from "./xray.module.css";

const COLLAPSE_THRESHOLD_CHARACTERS = 700;

/**
 * Indents `text` if it starts as a JSON object or array, even a truncated one. Numbers and escape sequences are
 * preserved verbatim.
 */
export const indentIfJson = (text: string) => (/^\s*(\{\s*["}]|\[\s*[{["])/.test(text) ? indentJson(text) : text);

/**
 * Returns a summary of up to 300 characters: a tool call's string arguments, or the block's text. Long paths are
 * shortened to their last segment, which distinguishes them.
 */
function summarizeBlock({ kind, text }: Block): string {
  const values = kind === "call" && Object.values(Object(parseJson(text))).filter((value) => typeof value === "string");
  return ((values && values.join(" ")) || text).slice(0, 300).replace(/(\/[^\s/]+){2,}(\/[^\s/]+)/g, "…$2");
}

const scrollToCenter = (markElement: HTMLElement | null) => markElement?.scrollIntoView({ block: "center" });

export function HighlightedText({
  text,
  searchTerm,
  ref,
}: {
  text: string;
  searchTerm: string;
  ref?: Ref<HTMLElement>;
}) {
  const matchIndex = searchTerm ? text.toLowerCase().indexOf(searchTerm) : -1;
  if (matchIndex < 0) return text;
  return (
    <>
      {text.slice(0, matchIndex)}
      <mark ref={ref}>{text.slice(matchIndex, matchIndex + searchTerm.length)}</mark>
      {text.slice(matchIndex + searchTerm.length)}
    </>
  );
}

export function BlockList({ blocks, results }: { blocks: Block[]; results?: Map<Block, ResultBlock> }) {
  const searchTerm = useXray((state) => state.searchTerm.toLowerCase());
  return blocks.map((block, index) => {
    const textElement = (
      <pre>
        <HighlightedText
          ref={scrollToCenter}
          text={block.kind === "call" ? indentIfJson(block.text) : block.text}
          searchTerm={searchTerm}
        />
      </pre>
    );
    if (block.kind === "media")
      return (
        <pre key={index} className="muted">
          [{block.text}]
        </pre>
      );
    if (block.kind === "text" && block.text.length <= COLLAPSE_THRESHOLD_CHARACTERS)
      return <Fragment key={index}>{textElement}</Fragment>;
    const result = results?.get(block);
    return (
      <details
        key={index}
        open={searchTerm !== "" && `${block.text} ${result?.text ?? ""}`.toLowerCase().includes(searchTerm)}
      >
        <summary className="row mono">
          <span className={`grow ${styles.callSummary}`}>
            {block.kind !== "text" && <b>{block.kind === "call" ? block.name : block.kind}</b>}
            <span className="muted truncate">{summarizeBlock(block)}</span>
          </span>
          {result && <span className="small">{result.failed ? "failed" : "✓"}</span>}
        </summary>
        {textElement}
        {result && (
          <pre aria-label="Result" role="group" className={styles.result}>
            <HighlightedText ref={scrollToCenter} text={result.text || "(empty)"} searchTerm={searchTerm} />
          </pre>
        )}
      </details>
    );
  });
}

/** Renders recorded `messages`. A tool result is shown under its call instead of in the message that contained it. */
export function RecordedMessages({ messages, skippedCount }: { messages: ParsedMessage[]; skippedCount: number }) {
  const results = pairToolResults(messages);
  const pairedResults = new Set<Block>(results.values());
  return messages.map(({ role, blocks }, index) => {
    const unpairedBlocks = blocks.filter((block) => !pairedResults.has(block));
    return (
      unpairedBlocks.length > 0 && (
        <div key={skippedCount + index} className={`inset ${styles.text}`}>
          <h3 className="caption">{`${skippedCount + index + 1} · ${role}`}</h3>
          <BlockList blocks={unpairedBlocks} results={results} />
        </div>
      )
    );
  });
}
