import { useCallback, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } from "react";
import { LruCache } from "@/protocol/lru-cache";
import { BlockHighlighter } from "./block-highlighter";
import type { TokenLine } from "./tokens";

const completedBlockTokenCache = new LruCache<TokenLine[]>(100);
const EMPTY_TOKENS: TokenLine[] = [];

// New tokens are normally rendered with the next delta, which saves one layout per line. If no delta arrives, they are
// rendered after this delay.
const FALLBACK_RENDER_DELAY_MS = 150;

/**
 * The part of a code block that is still streaming: "block" if more lines may follow, "line" if the last line is also
 * incomplete. An incomplete line is not highlighted.
 */
export type IncompletePart = "block" | "line" | undefined;

export function useTokens(
  code: string,
  lines: string[],
  language: string,
  incompletePart: IncompletePart,
): TokenLine[] {
  const cacheKey = incompletePart ? "" : `${language}\n${code}`;
  const [cachedTokens] = useState(() => completedBlockTokenCache.get(cacheKey) ?? EMPTY_TOKENS);
  const highlighterRef = useRef<BlockHighlighter>(null);
  const rerenderRef = useRef(() => {});
  const rerenderTimerRef = useRef<number>(undefined);
  const tokens = useSyncExternalStore(
    useCallback((onStoreChange) => {
      rerenderRef.current = onStoreChange;
      return () => (rerenderRef.current = () => {});
    }, []),
    () => highlighterRef.current?.tokens ?? cachedTokens,
    () => cachedTokens,
  );
  useEffect(() => {
    if (
      !language ||
      (!highlighterRef.current && cachedTokens.length > 0 && completedBlockTokenCache.get(cacheKey) === cachedTokens)
    )
      return;
    const completeLines = incompletePart === "line" ? lines.slice(0, -1) : lines;
    if (highlighterRef.current?.language !== language || !highlighterRef.current.isCompatibleWith(completeLines))
      highlighterRef.current = new BlockHighlighter(language);
    void highlighterRef.current.highlightNewLines(completeLines, () => {
      rerenderTimerRef.current ??= window.setTimeout(
        () => {
          rerenderTimerRef.current = undefined;
          rerenderRef.current();
        },
        incompletePart ? FALLBACK_RENDER_DELAY_MS : 0,
      );
    });
  }, [cacheKey, cachedTokens, lines, language, incompletePart]);
  useLayoutEffect(() => {
    clearTimeout(rerenderTimerRef.current);
    rerenderTimerRef.current = undefined;
  }, [tokens]);
  useEffect(() => {
    if (cacheKey && tokens.length === lines.length) completedBlockTokenCache.set(cacheKey, tokens);
  }, [cacheKey, tokens, lines]);
  return tokens;
}
