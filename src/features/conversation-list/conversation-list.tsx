import { memo, useEffect, useMemo, useRef } from "react";
import { type Conversation, shouldShowSpend, TEMPORARY_TITLE, deriveTitleFromPrompt } from "@/protocol/conversation";
import { formatSpend } from "@/protocol/format";
import { ROUTES } from "@/protocol/routes";
import { isPermitted } from "@/protocol/conversation-policy";
import { getLinkProps, useLocation } from "@/client/routing/navigation";
import { countDaysSince, formatMonth } from "@/ui/date-format";
import { useDelayedFlag } from "@/ui/use-delayed-flag";
import { hasPendingStop, useLastOutboxEntry, useOutbox, usePendingStops } from "@/client/stores/outbox-store";
import { useConnection } from "@/client/stores/connection-store";
import { retryWithBackoff } from "@/client/api/retry";
import { showErrorToast } from "@/client/api/error-reporting";
import { ConversationMenu } from "./conversation-menu";
import {
  compareByListOrder,
  loadConversationPage,
  type ListFilter,
  getListFilter,
  useConversationList,
} from "@/client/stores/conversation-list-store";
import styles from "./conversation-list.module.css";
import { useTemporaryConversation } from "@/client/actions/temporary-conversation";

function getGroupHeading({ pinned, updatedAt }: Conversation): string {
  if (pinned) return "Pinned";
  const ageDays = countDaysSince(updatedAt);
  if (ageDays <= 1) return ageDays === 1 ? "Yesterday" : "Today";
  return ageDays < 7 ? "This week" : formatMonth(updatedAt);
}

export const ConversationListItem = memo(function ConversationListItem({
  conversation,
  onNavigate,
}: {
  conversation: Conversation;
  onNavigate?: () => void;
}) {
  const { id, title, modelName, spend, running, unread } = conversation;
  const isOpen = useLocation(({ path }) => path === ROUTES.conversation.build(id));
  const isPending = useDelayedFlag(useLastOutboxEntry(id) !== undefined);
  return (
    <li className={`${styles.entry} ${isOpen ? "raised" : ""}`}>
      <a {...getLinkProps(ROUTES.conversation.build(id), onNavigate)} aria-current={isOpen ? "page" : undefined}>
        <span className={`row ${styles.title}`}>
          <bdi className="grow truncate">{title}</bdi>
          {running && <span role="img" aria-label="Answering" className="indicator active" />}
          {unread && !running && !isOpen && <span role="img" aria-label="Unread answer" className={styles.unread} />}
        </span>
        <span className="row mono small muted">
          <span className="grow truncate">{isPending ? "A message is pending" : modelName}</span>
          <span className="cost">{shouldShowSpend(conversation) && formatSpend(spend)}</span>
        </span>
      </a>
      <ConversationMenu conversation={conversation} label={`Actions for ${title}`} className={styles.menuButton} />
    </li>
  );
});

/** Loads the page at `cursor` when the end of the list scrolls into view. */
function NextPageLoader({ filter, cursor }: { filter: ListFilter; cursor: string | undefined }) {
  const sentinelRef = useRef<HTMLParagraphElement>(null);
  const { isOffline } = useConnection();
  useEffect(() => {
    const abortController = new AbortController();
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      retryWithBackoff(() => loadConversationPage(filter, cursor), abortController.signal).catch(showErrorToast);
    });
    if (sentinelRef.current) observer.observe(sentinelRef.current);
    return () => {
      observer.disconnect();
      abortController.abort();
    };
  }, [filter, cursor]);
  return (
    <p ref={sentinelRef} className={`mono muted ${styles.empty}`}>
      {isOffline ? "Waiting for the server…" : "Loading…"}
    </p>
  );
}

/** Lists new conversations that are still in the outbox, which would otherwise not appear in the sidebar. */
export function UnsentConversations({ onNavigate }: { onNavigate?: () => void }) {
  const unsentEntries = useOutbox(({ entries }) => entries).filter(
    (entry) => entry.createsConversation && isPermitted("list", entry.prompt?.draft),
  );
  const pendingStops = usePendingStops();
  if (!useDelayedFlag(unsentEntries.length > 0)) return null;
  return (
    <div>
      <h2 className="caption">Pending</h2>
      <ul>
        {unsentEntries.map(({ id, conversationId, prompt }) => (
          <li key={conversationId} className={styles.entry}>
            <a {...getLinkProps(ROUTES.conversation.build(conversationId), onNavigate)}>
              <div className={`truncate ${styles.title}`}>{deriveTitleFromPrompt(prompt?.draft.text ?? "")}</div>
              <span className="mono small muted">
                {hasPendingStop(id, pendingStops) ? "Stops" : "Goes"} when the server is back
              </span>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

/**
 * Links to the open temporary conversation, so that the user can return from Usage or Settings. Opening any other
 * conversation deletes the temporary conversation.
 */
export function TemporaryConversationLink({ onNavigate }: { onNavigate?: () => void }) {
  const { id } = useTemporaryConversation();
  const isOpen = useLocation(({ path }) => id !== null && path === ROUTES.conversation.build(id));
  if (!id) return null;
  return (
    <div className={`${styles.entry} ${isOpen ? "raised" : ""}`}>
      <a {...getLinkProps(ROUTES.conversation.build(id), onNavigate)} aria-current={isOpen ? "page" : undefined}>
        <div className={styles.title}>{TEMPORARY_TITLE}</div>
        <span className="mono small muted">Erased when you open another</span>
      </a>
    </div>
  );
}

export function ConversationList({ filter, onNavigate }: { filter: ListFilter; onNavigate?: () => void }) {
  const byId = useConversationList((state) => state.byId);
  const cursor = useConversationList(({ cursors }) => cursors[filter]);
  const groups = useMemo(() => {
    const filteredConversations = Object.values(byId).filter((conversation) => getListFilter(conversation) === filter);
    filteredConversations.sort(compareByListOrder);
    return [...Map.groupBy(filteredConversations, getGroupHeading)];
  }, [byId, filter]);

  return (
    <>
      {groups.map(([heading, conversations]) => (
        <div key={heading}>
          <h2 className="caption">{heading}</h2>
          <ul>
            {conversations.map((conversation) => (
              <ConversationListItem key={conversation.id} conversation={conversation} onNavigate={onNavigate} />
            ))}
          </ul>
        </div>
      ))}
      {cursor !== null && <NextPageLoader filter={filter} cursor={cursor} />}
      {cursor === null && groups.length === 0 && (
        <p className={`note ${styles.empty}`}>
          {filter === "archived" ? "Nothing is archived." : "Ask something, and the conversation is kept here."}
        </p>
      )}
    </>
  );
}
