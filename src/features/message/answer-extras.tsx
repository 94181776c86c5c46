import type { Citation } from "@/protocol/generation";
import { parseSafeUrl } from "../markdown/links";
import styles from "./message.module.css";

/** Shows the `notes` that describe content omitted from the model request. */
export function ContextNotes({ notes }: { notes: string[] }) {
  return notes.length > 0 && <p className={styles.notes}>{notes.join(" ")}</p>;
}

/**
 * Lists `citations` as plain links. Loading a favicon or preview would reveal to the cited site what the user is
 * reading.
 */
export function CitationList({ citations }: { citations: Citation[] }) {
  if (citations.length === 0) return null;
  return (
    <ol aria-label="Sources" className={styles.sources}>
      {citations.map(({ url, title }, index) => {
        const parsedUrl = parseSafeUrl(url);
        const host = parsedUrl?.host.replace(/^www\./, "");
        return (
          <li key={url}>
            <a href={parsedUrl ? url : undefined} target="_blank" rel="noreferrer" className="row">
              <span className="mono accent">{`[${index + 1}]`}</span>
              <span className={`grow stack ${styles.source}`}>
                <span className="truncate">{title && title !== url ? title : parsedUrl?.pathname.slice(1) || url}</span>
                <span className="mono small muted truncate">{host}</span>
              </span>
            </a>
          </li>
        );
      })}
    </ol>
  );
}
