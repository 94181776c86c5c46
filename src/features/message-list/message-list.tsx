import { useEffect, type KeyboardEvent } from "react";
import { MESSAGES_PER_PAGE } from "@/protocol/conversation";
import { createLazyComponent } from "@/ui/lazy-loading";
import { ContextDivider } from "../options/context-divider";
import { MessageView } from "../message/message-view";
import { isOptimisticMessage } from "@/client/stores/optimistic-messages";
import { useLastOutboxEntry } from "@/client/stores/outbox-store";
import { CompletionAnnouncer } from "./completion-announcer";
import { jumpToMessage, useJump } from "@/client/stores/jump-store";
import { JumpToLatest } from "./jump-to-latest";
import { estimateRowHeight } from "./row-heights";
import { type LoadedConversation } from "@/client/stores/loaded-conversation";
import { loadMessagePage } from "@/client/stores/conversation-store";
import styles from "./message-list.module.css";
import { useJumps } from "./use-jumps";
import { useActivePath } from "@/client/stores/conversation-selectors";
import { useMessageListScroll } from "./use-message-list-scroll";

// `FindBar` is loaded lazily, so that rendering the messages does not wait for TanStack Query.
const FindBar = createLazyComponent(() => import("./find-bar"));

const Comparison = createLazyComponent(() => import("./comparison"), <div style={{ height: estimateRowHeight(1) }} />);

// A page is fetched when its messages are within this many rows of the viewport.
const PREFETCH_MESSAGE_COUNT = 16;
const ROW_PADDING_PX = 12;

/**
 * Returns the end depth of the page that covers the unloaded range nearest to the viewport, or undefined if there is no
 * such range.
 */
function findNextPageEnd(path: LoadedConversation["path"], firstDepth: number, lastDepth: number): number | undefined {
  for (let depth = lastDepth; depth >= Math.max(0, firstDepth - PREFETCH_MESSAGE_COUNT); depth--) {
    // Inside an unloaded range, for example after a jump, the page is centered on the viewport.
    if (!path[depth])
      return depth === lastDepth && !path[depth + 1] ? depth + Math.floor(MESSAGES_PER_PAGE / 2) : depth + 1;
  }
  for (let depth = lastDepth; depth < Math.min(path.length, lastDepth + PREFETCH_MESSAGE_COUNT); depth++)
    if (!path[depth]) return depth + MESSAGES_PER_PAGE;
  return undefined;
}

function useMissingPages(
  conversationId: string,
  path: LoadedConversation["path"],
  firstDepth: number,
  lastDepth: number,
): void {
  const pageEndDepth = lastDepth < 0 ? undefined : findNextPageEnd(path, firstDepth, lastDepth);
  useEffect(() => {
    if (pageEndDepth === undefined) return;
    const abortController = new AbortController();
    // Debounced by 30 ms, so that dragging the scrollbar does not fetch every intermediate page.
    const timer = setTimeout(
      () => void loadMessagePage(conversationId, { before: pageEndDepth }, abortController.signal),
      30,
    );
    return () => {
      clearTimeout(timer);
      abortController.abort();
    };
  }, [conversationId, pageEndDepth]);
}

export default function MessageList({ conversationId }: { conversationId: string }) {
  // iOS opens the keyboard only if the find bar renders during the user gesture.
  useEffect(() => void FindBar.preload(), []);
  const path = useActivePath(conversationId);
  const scrollController = useMessageListScroll(path.length);
  const { scroller, virtualizer, isScrolledUp, jumpToEnd } = scrollController;
  const jumpRequest = useJumps(conversationId, path, scrollController);
  const isFindOpen = useJump((state) => state.isFindOpen);
  const { containerRef, measureElement } = virtualizer;
  const rows = virtualizer.getVirtualItems();
  useMissingPages(conversationId, path, rows[0]?.index ?? 0, rows.at(-1)?.index ?? -1);

  const outboxEntry = useLastOutboxEntry(conversationId);
  useEffect(() => {
    if (outboxEntry) jumpToEnd();
  }, [outboxEntry, jumpToEnd]);

  // Handles Home and End, since the browser computes their scroll target from estimated heights and stops before the
  // end.
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    if (event.key === "End") jumpToEnd();
    else jumpToMessage({ conversationId, depth: 0 });
  };

  return (
    <div className={styles.container}>
      {isFindOpen && (
        <FindBar conversationId={conversationId} readingDepth={virtualizer.range?.endIndex ?? path.length} />
      )}
      <div
        ref={scroller}
        role="region"
        aria-label="Messages"
        onKeyDown={handleKeyDown}
        tabIndex={0}
        className={`scroll-y ${styles.scroller}`}
      >
        <div ref={containerRef} className={styles.rows}>
          {rows.map(({ index }) => {
            const message = path[index];
            const MessageComponent = message?.compared ? Comparison : MessageView;
            return (
              <div
                key={index}
                ref={measureElement}
                data-index={index}
                data-wide={(message?.compared ?? path[index + 1]?.compared) && ""}
                className={styles.row}
              >
                <ContextDivider conversationId={conversationId} depth={index} />
                {message ? (
                  <MessageComponent
                    key={message.compared ? message.parentId : message.id}
                    conversationId={conversationId}
                    message={message}
                    isLatest={index === path.length - 1}
                    isPending={outboxEntry !== undefined && isOptimisticMessage(outboxEntry, message)}
                    jump={jumpRequest?.depth === index ? jumpRequest : undefined}
                  />
                ) : (
                  <div className={styles.placeholder} style={{ height: estimateRowHeight(index) - ROW_PADDING_PX }} />
                )}
              </div>
            );
          })}
        </div>
      </div>
      {isScrolledUp && <JumpToLatest scroller={scroller} onJump={jumpToEnd} />}
      <CompletionAnnouncer />
    </div>
  );
}
