import styles from "./prose.module.css";

const CHUNK_CHARACTERS = 20_000;

/**
 * Splits `text` into chunks of at most `CHUNK_CHARACTERS`, at a line break if possible and never inside a surrogate
 * pair.
 */
function splitIntoChunks(text: string): string[] {
  const chunks: string[] = [];
  for (let startOffset = 0; startOffset < text.length;) {
    const chunk = text.slice(startOffset, startOffset + CHUNK_CHARACTERS);
    const isLast = startOffset + chunk.length === text.length;
    const length = isLast ? chunk.length : chunk.lastIndexOf("\n") + 1 || chunk.replace(/[\ud800-\udbff]$/, "").length;
    chunks.push(chunk.slice(0, length));
    startOffset += length;
  }
  return chunks;
}

/** Renders `text` verbatim. Long text is split into chunks, and the browser lays out only the visible chunks. */
export function PlainText({ text }: { text: string }) {
  const chunks = splitIntoChunks(text);
  return chunks.map((chunk, index) => (
    <div key={index} className={`${styles.plainText} ${chunks.length > 1 ? styles.textChunk : ""}`}>
      {chunk}
    </div>
  ));
}
