import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import { HITS_PER_PAGE, MAX_HITS, MAX_QUERY_CHARACTERS } from "@/protocol/search";
import { foldSearchText } from "@/protocol/text-normalization";
import { isComposing, usesVirtualKeyboard, useIsWide } from "@/ui/device";
import { IconButton } from "@/ui/buttons";
import { SearchField } from "@/ui/search-field";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { useConversationList } from "@/client/stores/conversation-list-store";
import { createModelSearch } from "../models/model-search";
import { useModels } from "@/client/stores/model-store";
import { useConnection } from "@/client/stores/connection-store";
import { getSearchQuery } from "@/client/api/resources/conversations";
import { useApiQuery } from "@/client/sync/query-hooks";
import type { Command } from "./command";
import {
  createCommandOption,
  createConversationOption,
  createHitOptions,
  createModelOption,
  createLoadMoreOption,
  type PaletteOption,
} from "./palette-options";
import styles from "./palette.module.css";

const RESULTS_ID = "palette-results";
const getOptionId = (index: number) => `palette-option-${index}`;

/** Returns the option groups for `query`: conversations, and on a wide screen also commands and models. */
function useOptionGroups(
  query: string,
  availableCommands: Command[],
): {
  groups: [string, PaletteOption[]][];
  isSearching: boolean;
  errorMessage?: string;
} {
  const isWideScreen = useIsWide();
  const catalog = useModels((state) => state.catalog);
  const searchModels = useMemo(() => createModelSearch(isWideScreen ? (catalog ?? []) : []), [catalog, isWideScreen]);
  const byId = useConversationList((state) => state.byId);
  const [pagination, setPagination] = useState({ query, limit: HITS_PER_PAGE });
  const limit = pagination.query === query ? pagination.limit : HITS_PER_PAGE;
  const { isOffline } = useConnection();
  const { data, isFetching, errorMessage } = useApiQuery(query ? getSearchQuery(query, limit) : null);

  const isLoadingMore = isFetching && limit > HITS_PER_PAGE;
  // Keep the previous hits while the next request loads, except when offline, where it may not complete.
  const hits = (isFetching && isOffline && !isLoadingMore ? undefined : data?.hits) ?? [];
  const mayHaveMore = limit < MAX_HITS && hits.filter(({ source }) => source !== "title").length >= limit;
  const loadMoreOptions = isLoadingMore
    ? [createLoadMoreOption("waiting", () => {})]
    : mayHaveMore
      ? [createLoadMoreOption(`${limit} shown`, () => setPagination({ query, limit: limit + HITS_PER_PAGE }))]
      : [];
  const commands = isWideScreen
    ? availableCommands.filter(({ name }) => foldSearchText(name).includes(foldSearchText(query)))
    : [];
  const recentConversations = Object.values(byId)
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .slice(0, 6);
  const offlineMatches = isOffline
    ? Object.values(byId).filter(({ title }) => foldSearchText(title).includes(foldSearchText(query)))
    : [];
  const groups: [string, PaletteOption[]][] = query
    ? [
        ["Commands", commands.map(createCommandOption)],
        ["Conversations", [...createHitOptions(hits), ...loadMoreOptions]],
        ["Titles on this device", offlineMatches.slice(0, HITS_PER_PAGE).map(createConversationOption)],
        ["Models", /[\p{L}\d]/u.test(query) ? searchModels(query).slice(0, 4).map(createModelOption) : []],
      ]
    : [
        ["Recent", recentConversations.map(createConversationOption)],
        ["Commands", commands.map(createCommandOption)],
      ];
  return {
    groups: groups.filter(([, options]) => options.length > 0),
    isSearching: isFetching && !isLoadingMore,
    errorMessage,
  };
}

export function Palette({ commands, ...sheetProps }: { commands: Command[] } & HostedSheetProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [highlightedKey, setHighlightedKey] = useState<string>();
  const { isOffline } = useConnection();
  const { groups, isSearching, errorMessage } = useOptionGroups(query.trim(), commands);
  const options = groups.flatMap(([, group]) => group);
  const activeIndex = Math.max(
    0,
    options.findIndex(({ key }) => key === highlightedKey),
  );
  useEffect(
    () => void document.getElementById(getOptionId(activeIndex))?.scrollIntoView({ block: "nearest" }),
    [activeIndex],
  );

  const selectOption = (option: PaletteOption | undefined) => {
    if (!option) return;
    // Highlight the last existing result, so that the highlight stays there after more results load.
    if (option.keepsPaletteOpen) setHighlightedKey(options[options.indexOf(option) - 1]?.key);
    option.run();
    if (!option.keepsPaletteOpen) sheetProps.onClose();
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key !== "Enter")
      setHighlightedKey(options.at((activeIndex + (event.key === "ArrowUp" ? -1 : 1)) % options.length)?.key);
    else if (usesVirtualKeyboard()) inputRef.current?.blur();
    else if (!isSearching || !options[activeIndex]?.isSearchHit) selectOption(options[activeIndex]);
  };

  return (
    <Sheet title="Search" variant="full" initialFocusRef={inputRef} opensKeyboard {...sheetProps}>
      <div className={`row ${styles.controls}`}>
        <SearchField
          ref={inputRef}
          label="Search"
          role="combobox"
          aria-expanded={options.length > 0}
          aria-controls={options.length > 0 ? RESULTS_ID : undefined}
          aria-activedescendant={options.length > 0 ? getOptionId(activeIndex) : undefined}
          maxLength={MAX_QUERY_CHARACTERS}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setHighlightedKey(undefined);
          }}
          onKeyDown={handleKeyDown}
        />
        <IconButton icon="close" label="Close" onClick={sheetProps.onClose} />
      </div>
      {options.length === 0 ? (
        <p role="status" className={`note ${styles.results} ${styles.empty}`}>
          {!query.trim()
            ? "Search the titles and every branch."
            : !isSearching
              ? (errorMessage ?? "Nothing matches.")
              : isOffline
                ? "Search needs the server, which is out of reach."
                : ""}
        </p>
      ) : (
        <div
          id={RESULTS_ID}
          role="listbox"
          aria-label="Results"
          aria-busy={isSearching}
          tabIndex={0}
          className={`scroll-y ${styles.results}`}
        >
          {groups.map(([heading, group]) => (
            <div key={heading} role="group" aria-label={heading}>
              <span aria-hidden className={`caption ${styles.heading}`}>
                {heading}
              </span>
              {group.map((option) => (
                <div
                  key={option.key}
                  id={getOptionId(options.indexOf(option))}
                  role="option"
                  aria-selected={option === options[activeIndex] && !usesVirtualKeyboard()}
                  data-continuation={option.isContinuation || undefined}
                  className={styles.option}
                  onClick={() => selectOption(option)}
                >
                  {option.content}
                </div>
              ))}
            </div>
          ))}
        </div>
      )}
    </Sheet>
  );
}
