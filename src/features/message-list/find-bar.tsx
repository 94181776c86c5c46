import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import type { FindMatch } from "@/protocol/conversation";
import { MAX_QUERY_CHARACTERS } from "@/protocol/search";
import { isComposing } from "@/ui/device";
import { IconButton } from "@/ui/buttons";
import { useCloseOnBack } from "@/ui/use-close-on-back";
import { SearchField } from "@/ui/search-field";
import { useConnection } from "@/client/stores/connection-store";
import { FIND_FIELD_ID, resetJumpState, jumpToMessage, useJump } from "@/client/stores/jump-store";
import styles from "./message-list.module.css";
import { useConversation } from "@/client/stores/conversation-selectors";
import { getFindQuery } from "@/client/api/resources/conversations";
import { useApiQuery } from "@/client/sync/query-hooks";

interface MatchPosition {
  depth: number;
  occurrence: number;
}

/** Returns the number of occurrences in the messages up to `maxDepth`. */
const countMatches = (matches: FindMatch[] | undefined, maxDepth: number) =>
  matches?.reduce((sum, { depth, count }) => (depth <= maxDepth ? sum + count : sum), 0) ?? 0;

/** Locates the occurrence at `index` without listing all of them: a letter can occur millions of times. */
function locateMatch(matches: FindMatch[] | undefined, index: number): MatchPosition | undefined {
  let occurrenceIndex = index;
  for (const { depth, count } of matches ?? []) {
    if (occurrenceIndex < count) return { depth, occurrence: occurrenceIndex };
    occurrenceIndex -= count;
  }
  return undefined;
}

/**
 * In-conversation search, needed because the browser's Find covers only the rendered messages. Starts at `readingDepth`
 * and moves to earlier matches.
 */
export default function FindBar({ conversationId, readingDepth }: { conversationId: string; readingDepth: number }) {
  const [query, setQuery] = useState("");
  const [selectedMatch, setSelectedMatch] = useState<MatchPosition>();
  const [startDepth] = useState(readingDepth);
  const leafId = useConversation(conversationId)?.leafId;
  const { isOffline } = useConnection();
  const { data, isFetching, errorMessage } = useApiQuery(query ? getFindQuery(conversationId, leafId, query) : null);
  const matches = query && !isFetching ? data?.matches : undefined;
  const matchCount = countMatches(matches, Infinity);
  const isSelectionValid = matches?.some(
    ({ depth, count }) => depth === selectedMatch?.depth && selectedMatch.occurrence < count,
  );
  const index =
    selectedMatch && isSelectionValid
      ? countMatches(matches, selectedMatch.depth - 1) + selectedMatch.occurrence
      : Math.max(0, countMatches(matches, startDepth) - 1);
  const matchPosition = useMemo(() => locateMatch(matches, index), [matches, index]);

  // Sending a prompt or switching branches refetches the matches, which must not scroll to a match again.
  const isJumpPendingRef = useRef(false);
  const selectMatch = (text: string, requestedMatch?: MatchPosition) => {
    isJumpPendingRef.current = true;
    setQuery(text);
    // Creates a new object, so that selecting the same match again triggers another jump.
    setSelectedMatch(requestedMatch && { ...requestedMatch });
  };
  const moveSelection = (direction: 1 | -1) =>
    selectMatch(query, locateMatch(matches, (index + direction + matchCount) % matchCount));
  useEffect(() => {
    const highlightQuery = matchPosition ? { texts: [query], matchesWholeWords: false } : null;
    if (matchPosition && isJumpPendingRef.current) jumpToMessage({ conversationId, ...matchPosition }, highlightQuery);
    else useJump.setState({ highlightQuery });
    if (matches) isJumpPendingRef.current = false;
  }, [conversationId, matchPosition, matches, query, selectedMatch]);
  useCloseOnBack(true, resetJumpState);

  const getStatusLabel = () => {
    if (matches) return matchCount > 0 ? `${index + 1}/${matchCount}` : "none";
    if (isFetching) return isOffline && "offline";
    return query && errorMessage && "failed";
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") {
      event.currentTarget
        .closest("main")
        ?.querySelector<HTMLElement>("[aria-label=Messages]")
        ?.focus({ preventScroll: true });
      resetJumpState();
    }
    if (event.key === "Enter") moveSelection(event.shiftKey ? 1 : -1);
  };
  return (
    <div role="search" className={`row ${styles.findBar}`}>
      <SearchField
        id={FIND_FIELD_ID}
        autoFocus
        label="Find in conversation"
        maxLength={MAX_QUERY_CHARACTERS}
        statusText={getStatusLabel()}
        value={query}
        onChange={(event) => selectMatch(event.target.value)}
        onKeyDown={handleKeyDown}
      />
      <IconButton icon="arrowUp" label="Earlier match" disabled={matchCount < 2} onClick={() => moveSelection(-1)} />
      <IconButton icon="arrowDown" label="Later match" disabled={matchCount < 2} onClick={() => moveSelection(1)} />
      <IconButton icon="close" label="Close Find" onClick={resetJumpState} />
    </div>
  );
}
