import { useRef, useState } from "react";
import { MAX_QUERY_CHARACTERS } from "@/protocol/search";
import { IconButton } from "@/ui/buttons";
import { getLinkProps } from "@/client/routing/navigation";
import { SearchField } from "@/ui/search-field";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { Loading } from "../layout/loading";
import { HighlightedText } from "./recorded-messages";
import { useXray } from "@/client/stores/xray-store";
import { getRecordingSearchQuery } from "@/client/api/resources/recordings";
import { useApiQuery } from "@/client/sync/query-hooks";
import styles from "./xray.module.css";

export default function SearchSheet(sheetProps: HostedSheetProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const { data, errorMessage, isFetching } = useApiQuery(query.trim() ? getRecordingSearchQuery(query) : null);
  const [searchTerm = ""] = query.trim().split(/\s+/);
  const hits = query.trim() ? data : undefined;
  return (
    <Sheet title="Search the recordings" variant="full" initialFocusRef={inputRef} opensKeyboard {...sheetProps}>
      <div className={`row ${styles.search}`}>
        <SearchField
          ref={inputRef}
          label="Search the recordings"
          maxLength={MAX_QUERY_CHARACTERS}
          value={query}
          statusText={hits?.length}
          onChange={({ target }) => setQuery(target.value)}
        />
        <IconButton icon="close" label="Close" onClick={sheetProps.onClose} />
      </div>
      <div className={`scroll-y ${styles.searchResults}`}>
        {!searchTerm && (
          <p className={`note muted ${styles.placeholder}`}>Finds words in a message, a tool call or a response.</p>
        )}
        {isFetching && !hits && <Loading className={styles.placeholder} />}
        {!isFetching && (errorMessage || hits?.length === 0) && (
          <p className={`note ${styles.placeholder}`}>{errorMessage ?? "No turn has all of these words."}</p>
        )}
        {hits?.map(({ path, title, number, snippet }) => (
          <a
            key={path}
            {...getLinkProps(path, () => {
              useXray.setState({ searchTerm });
              sheetProps.onClose();
            })}
            className={styles.row}
          >
            <span className="row">
              <bdi className="grow truncate">{title}</bdi>
              <span className="mono muted">#{number}</span>
            </span>
            <span className="mono small muted truncate">
              <HighlightedText text={snippet} searchTerm={searchTerm.toLowerCase()} />
            </span>
          </a>
        ))}
      </div>
    </Sheet>
  );
}
