import { useCallback, useState } from "react";
import { ROUTES } from "@/protocol/routes";
import { Icon } from "@/ui/icon";
import { IconButton } from "@/ui/buttons";
import { getLinkProps, useLocation } from "@/client/routing/navigation";
import { InstallHint } from "../install/install-hint";
import { ProjectLinks } from "../projects/project-links";
import { openPalette } from "./shortcuts";
import { formatShortcut } from "../search/command";
import { MonthlySpendMeter } from "../usage/budget-indicators";
import { useWorkspace } from "@/client/stores/workspace-store";
import {
  ConversationList,
  TemporaryConversationLink,
  UnsentConversations,
} from "../conversation-list/conversation-list";
import { reloadConversationLists, type ListFilter } from "@/client/stores/conversation-list-store";
import { PullToRefresh } from "../conversation-list/pull-to-refresh";
import styles from "./sidebar.module.css";

const PAGE_LINKS = [
  [ROUTES.usage.build(), "Usage"],
  [ROUTES.xray.build(), "X-ray"],
  [ROUTES.settings.build(), "Settings"],
] as const;

/**
 * The sidebar's scroll offset for each list filter. Stored at module level, because the drawer unmounts when it closes.
 */
const scrollTopByFilter: Record<ListFilter, number> = { current: 0, archived: 0 };

/** Navigation sidebar. `onNavigate` is called when a link is activated, so that the drawer can close. */
export default function Sidebar({ onNavigate }: { onNavigate?: () => void }) {
  const [showsArchive, setShowsArchive] = useState(false);
  const hasPendingApprovals = useWorkspace().holds.length > 0;
  const path = useLocation((state) => state.path);
  const filter = showsArchive ? "archived" : "current";
  const restoreScrollTop = useCallback(
    (listElement: HTMLDivElement) => {
      listElement.scrollTop = scrollTopByFilter[filter];
      const saveScrollTop = () => {
        scrollTopByFilter[filter] = listElement.scrollTop;
      };
      listElement.addEventListener("scroll", saveScrollTop, { passive: true });
      return () => listElement.removeEventListener("scroll", saveScrollTop);
    },
    [filter],
  );
  return (
    <nav aria-label="Conversations" className={styles.sidebar}>
      <div className={`row ${styles.header}`}>
        <button
          type="button"
          aria-haspopup="dialog"
          className={`inset row grow muted ${styles.search}`}
          onClick={() => {
            onNavigate?.();
            openPalette();
          }}
        >
          <Icon name="search" />
          <span className="grow">Search</span>
          {!onNavigate && (
            <span aria-hidden className="mono">
              {formatShortcut("mod+k")}
            </span>
          )}
        </button>
        <IconButton
          icon="archive"
          label="Archive"
          className="raised"
          aria-pressed={showsArchive}
          onClick={() => setShowsArchive(!showsArchive)}
        />
        <a
          {...getLinkProps(ROUTES.home.build(), onNavigate)}
          aria-label="New conversation"
          title="New conversation"
          className="raised icon-button"
        >
          <Icon name="plus" />
        </a>
      </div>
      <PullToRefresh ref={restoreScrollTop} onRefresh={reloadConversationLists} className={styles.list}>
        {showsArchive && (
          <div className="row" style={{ gap: 0 }}>
            <IconButton icon="chevronLeft" label="Back to the list" onClick={() => setShowsArchive(false)} />
            <b className="heading">Archive</b>
          </div>
        )}
        {!showsArchive && <TemporaryConversationLink onNavigate={onNavigate} />}
        {!showsArchive && <ProjectLinks onNavigate={onNavigate} />}
        {!showsArchive && <UnsentConversations onNavigate={onNavigate} />}
        <ConversationList filter={filter} onNavigate={onNavigate} />
      </PullToRefresh>
      {onNavigate && <InstallHint className={styles.installHint} onNavigate={onNavigate} />}
      <MonthlySpendMeter onNavigate={onNavigate} />
      <div className={`row ${styles.footer}`}>
        {PAGE_LINKS.map(([pagePath, name]) => (
          <a
            key={pagePath}
            {...getLinkProps(pagePath, onNavigate)}
            aria-current={path?.startsWith(pagePath) ? "page" : undefined}
            className="raised button grow"
          >
            {pagePath === ROUTES.xray.build() && hasPendingApprovals && (
              <span role="img" aria-label="Waiting:" className="indicator active" />
            )}
            {name}
          </a>
        ))}
      </div>
    </nav>
  );
}
