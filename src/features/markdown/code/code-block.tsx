import { memo, useMemo, useState } from "react";
import { LruCache } from "@/protocol/lru-cache";
import { CopyButton } from "../../sharing/copy-button";
import { Diagram, openPreview, getPreviewKind } from "../previews/preview-kinds";
import { markAfterLayout } from "@/ui/layout-marker";
import styles from "./code.module.css";
import type { TokenLine } from "./tokens";
import { type IncompletePart, useTokens } from "./use-tokens";

// Each chunk is a separate layout box, so that appending a line lays out one chunk instead of the entire block.
const LINES_PER_CHUNK = 16;

/** Whether the diagram view is on, by source code. Preserves the view when a virtualized message is remounted. */
const diagramVisibilityCache = new LruCache<boolean>(30);

const CodeLine = memo(function CodeLine({ text, tokens }: { text: string; tokens: TokenLine | undefined }) {
  // If `tokens` do not concatenate to `text`, they are stale, and the line is rendered without highlighting.
  if (tokens?.map(([tokenText]) => tokenText).join("") !== text) return `${text}\n`;
  const tokenElements = tokens.map(([tokenText, kind], index) =>
    kind === "plain" ? (
      tokenText
    ) : (
      <span key={index} className={styles[kind]}>
        {tokenText}
      </span>
    ),
  );
  return [...tokenElements, "\n"];
});

const CodeChunk = memo(
  function CodeChunk({ text, tokens }: { text: string; tokens: TokenLine[] }) {
    return (
      <span ref={markAfterLayout} className={styles.chunk}>
        {text.split("\n").map((line, index) => (
          <CodeLine key={index} text={line} tokens={tokens[index]} />
        ))}
      </span>
    );
  },
  (previousProps, nextProps) =>
    previousProps.text === nextProps.text && previousProps.tokens.at(-1) === nextProps.tokens.at(-1),
);

export function CodeBlock({
  code,
  language,
  incompletePart,
}: {
  code: string;
  language: string;
  incompletePart?: IncompletePart;
}) {
  const lines = useMemo(() => code.split("\n"), [code]);
  const tokens = useTokens(code, lines, language.toLowerCase(), incompletePart);
  const previewKind = incompletePart ? undefined : getPreviewKind(language, code);
  const [isDiagramVisible, setIsDiagramVisible] = useState(() => diagramVisibilityCache.get(code) ?? false);
  const showPreview = () =>
    previewKind === "diagram"
      ? setIsDiagramVisible(diagramVisibilityCache.set(code, !isDiagramVisible))
      : openPreview(code, previewKind === "drawing");
  const chunkStartIndexes = Array.from(
    { length: Math.ceil(lines.length / LINES_PER_CHUNK) },
    (_, chunkIndex) => chunkIndex * LINES_PER_CHUNK,
  );
  return (
    <div dir="ltr" className={`inset ${styles.block}`}>
      <div className={`row ${styles.header}`}>
        <span className="caption grow truncate">{language || "text"}</span>
        {previewKind && (
          <button type="button" className="button mono accent" onClick={showPreview}>
            {previewKind !== "diagram" ? "Preview" : isDiagramVisible ? "Source" : "Draw"}
          </button>
        )}
        <CopyButton text={code} label="Copy code" />
      </div>
      {isDiagramVisible && previewKind === "diagram" && <Diagram source={code} />}
      <pre hidden={isDiagramVisible && previewKind === "diagram"} tabIndex={0} data-scroll-x className={styles.lines}>
        <code>
          {chunkStartIndexes.map((startIndex) => (
            <CodeChunk
              key={startIndex}
              text={lines.slice(startIndex, startIndex + LINES_PER_CHUNK).join("\n")}
              tokens={tokens.slice(startIndex, startIndex + LINES_PER_CHUNK)}
            />
          ))}
        </code>
      </pre>
    </div>
  );
}
