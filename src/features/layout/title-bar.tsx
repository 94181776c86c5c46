import { createContext, use, useEffect, type ReactNode } from "react";
import { IconButton } from "@/ui/buttons";
import { formatCompactTimestamp } from "@/ui/date-format";
import { openDrawer } from "@/client/stores/drawer-store";
import { useConversationList } from "@/client/stores/conversation-list-store";
import { useConnection } from "@/client/stores/connection-store";
import { useWorkspace } from "@/client/stores/workspace-store";

import { getOpenConversationId } from "@/client/routing/routes";
import styles from "./title-bar.module.css";

/** Content that the title bar of every page renders above its status line. */
export const BannerContext = createContext<ReactNode>(null);

const APP_NAME = "chat.spboucher.ai";

export function TitleBar({
  title,
  subtitle,
  cachedAt,
  children,
}: {
  title: string;
  subtitle?: ReactNode;
  /** Time at which the displayed conversation was cached. Set only if it comes from the offline cache. */
  cachedAt?: number;
  children?: ReactNode;
}) {
  const { isOffline } = useConnection();
  const { simulated } = useWorkspace();
  const hasUnreadConversations = useConversationList(({ byId }) =>
    Object.values(byId).some(({ id, unread }) => unread && id !== getOpenConversationId()),
  );
  const banner = use(BannerContext);
  useEffect(() => {
    document.title = `${title} · ${APP_NAME}`;
  }, [title]);

  return (
    <>
      <header className={`row ${styles.titleBar}`}>
        <IconButton
          icon="menu"
          label="Conversations"
          aria-haspopup="dialog"
          data-badge={hasUnreadConversations || undefined}
          data-narrow-only
          onClick={openDrawer}
        />
        <div className={`grow ${styles.titles}`}>
          <h1 className="heading truncate">
            <bdi>{title}</bdi>
          </h1>
          {subtitle && <div className="mono small muted truncate">{subtitle}</div>}
        </div>
        {children}
      </header>
      <div role="status">
        {banner}
        {(isOffline || simulated || cachedAt) && (
          <p className={`row mono small ${styles.status}`}>
            <span className="indicator" />
            {cachedAt
              ? `Offline copy from ${formatCompactTimestamp(cachedAt)}. Reconnecting…`
              : isOffline
                ? "The server is out of reach. Reconnecting…"
                : "Simulated: models, answers and costs are made up."}
          </p>
        )}
      </div>
    </>
  );
}
