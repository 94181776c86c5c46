import { shouldShowSpend, TEMPORARY_TITLE, deriveTitleFromPrompt } from "@/protocol/conversation";
import { formatCount, formatSpend } from "@/protocol/format";
import { ROUTES } from "@/protocol/routes";
import { Icon } from "@/ui/icon";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { getLinkProps } from "@/client/routing/navigation";
import { createLazyComponent } from "@/ui/lazy-loading";
import { Composer } from "../composer/composer";
import { NEW_CONVERSATION_KEY, useDrafts } from "@/client/stores/draft-store";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { useConversationList } from "@/client/stores/conversation-list-store";
import { confirmTemporaryDeletion } from "./confirm-temporary-deletion";
import { useConnection } from "@/client/stores/connection-store";
import { useBackgroundAnswers } from "@/client/actions/use-background-answers";
import { useLoadedConversations } from "@/client/stores/conversation-store";
import { useConversation, useActivePath } from "@/client/stores/conversation-selectors";
import { useWorkspace } from "@/client/stores/workspace-store";
import { EmptyConversation } from "./empty-conversation";
import styles from "./chat-page.module.css";
import { TitleBar } from "../layout/title-bar";

const LOADING_PLACEHOLDER = <div className={`caption ${styles.loading}`}>Loading</div>;
const NOT_CACHED_NOTICE = (
  <p className={`note ${styles.loading}`}>
    This device has no copy of this conversation. It opens when the server is back.
  </p>
);

export const MessageList = createLazyComponent(() => import("../message-list/message-list"), LOADING_PLACEHOLDER);
const RunningAnswers = createLazyComponent(() => import("../message-list/running-answers"));
const OpenConversationMenu = createLazyComponent(
  () => import("../message-list/open-conversation-menu"),
  <span className="icon-button" />,
);

function ConversationNotFound() {
  return (
    <div className={styles.centered}>
      <Alert
        actions={
          <a {...getLinkProps(ROUTES.home.build())} className="raised button">
            New conversation
          </a>
        }
      >
        This conversation does not exist, or was deleted.
      </Alert>
    </div>
  );
}

export function ChatPage({ conversationId }: { conversationId: string | null }) {
  const { keyMissing } = useWorkspace();
  const conversation = useConversation(conversationId);
  const path = useActivePath(conversationId);
  const isMissing =
    useLoadedConversations((state) => conversationId !== null && state.isMissingById[conversationId]) &&
    path.length === 0;
  const cachedAt = useLoadedConversations(({ loadedById }) => loadedById[conversationId ?? ""]?.cachedAt);
  const { isOffline } = useConnection();
  const isEmpty = path.length === 0 && (!conversationId || conversation?.messageCount === 0);
  const listedTitle = useConversationList(({ byId }) => byId[conversationId ?? ""]?.title);
  const isTemporary = useDrafts(
    (drafts) => conversation?.temporary ?? drafts[conversationId ?? NEW_CONVERSATION_KEY]?.temporary,
  );
  const backgroundAnswers = useBackgroundAnswers(conversationId);
  const { project } = useNextRequest(conversationId);
  const fallbackTitle =
    conversationId && !path[0] ? (listedTitle ?? "Conversation") : deriveTitleFromPrompt(path[0]?.text ?? "");
  const subtitle = conversation && (
    <>
      {project && `${project.name} · `}
      {formatCount(path.length || conversation.messageCount, "message")}
      {conversation.importedFrom && ` · from ${conversation.importedFrom}`}
      {shouldShowSpend(conversation) && (
        <>
          {" · "}
          <span className="cost">{formatSpend(conversation.spend)}</span>
        </>
      )}
      {conversation.archived && " · archived"}
    </>
  );

  return (
    <>
      <TitleBar
        title={isTemporary ? TEMPORARY_TITLE : (conversation?.title ?? fallbackTitle)}
        subtitle={subtitle}
        cachedAt={cachedAt}
      >
        {conversation && <OpenConversationMenu conversation={conversation} />}
        {conversationId && isTemporary && (
          <Button onClick={() => confirmTemporaryDeletion(conversationId, ROUTES.home.build())}>Erase</Button>
        )}
        {conversationId && !isTemporary && (
          <a
            {...getLinkProps(ROUTES.home.build())}
            aria-label="New conversation"
            data-narrow-only
            className="icon-button"
          >
            <Icon name="plus" />
          </a>
        )}
      </TitleBar>
      {keyMissing && (
        <div className={styles.notice}>
          <Alert>
            <b>The server has no OpenRouter key.</b> Add OPENROUTER_API_KEY to its .env file and restart it. To look
            around without a key, run “npm run demo”.
          </Alert>
        </div>
      )}
      {isEmpty && <EmptyConversation conversationId={conversationId} />}
      {conversationId && path.length > 0 && <MessageList key={conversationId} conversationId={conversationId} />}
      {!isEmpty &&
        path.length === 0 &&
        (isMissing ? <ConversationNotFound /> : isOffline ? NOT_CACHED_NOTICE : LOADING_PLACEHOLDER)}
      {conversationId && backgroundAnswers.length > 0 && !cachedAt && (
        <RunningAnswers conversationId={conversationId} answers={backgroundAnswers} />
      )}
      {!isMissing && <Composer conversationId={conversationId} />}
    </>
  );
}
