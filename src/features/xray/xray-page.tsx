import { useEffect, useState } from "react";
import {
  CHAT_SOURCE_ID,
  MAX_ROWS,
  type SectionName,
  SECTIONS,
  type Turn,
  TURNS_PER_PAGE,
  type XraySource,
} from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { isWide, useIsWide } from "@/ui/device";
import { Icon } from "@/ui/icon";
import { IconButton, Toggle } from "@/ui/buttons";
import { getLinkProps, navigate, useLocation } from "@/client/routing/navigation";
import { showSheet } from "@/ui/sheet-host";
import { useConnection } from "@/client/stores/connection-store";
import { TitleBar } from "../layout/title-bar";
import { moveSelection } from "./keyboard-navigation";
import { ColumnLoading, Column } from "./column";
import { OVERVIEW_PATH_SEGMENT, SectionColumn, SourceColumn, ThreadColumn, TurnColumn } from "./columns";
import { DetailPane, TurnDetail } from "./detail-pane";
import { PendingApprovals } from "./pending-approvals";
import { ApprovalToggle } from "./approval-toggle";
import SearchSheet from "./search-sheet";
import { ThreadOverview } from "./thread-overview";
import { useXray } from "@/client/stores/xray-store";
import {
  getLatestThreadQuery,
  getThreadTurnsQuery,
  getTurnQuery,
  invalidateRecordings,
  recordingOverviewQuery,
} from "@/client/api/resources/recordings";
import { useApiQuery } from "@/client/sync/query-hooks";
import styles from "./xray.module.css";

/**
 * Renders the turn column, the section column and the detail pane of a thread. `turnId` may also be a generation id.
 */
function ThreadColumns({ threadId, turnId, section }: { threadId: string; turnId?: string; section?: SectionName }) {
  const isWideScreen = useIsWide();
  const [limit, setLimit] = useState(TURNS_PER_PAGE);
  const { data: threadTurns, errorMessage } = useApiQuery(getThreadTurnsQuery(threadId, limit));
  const showsTurn = turnId !== undefined && turnId !== OVERVIEW_PATH_SEGMENT;
  const isRequestedTurn = (turn: Turn | undefined) => turn?.id === turnId || turn?.generationId === turnId;
  const loadedTurn = threadTurns?.turns.find(isRequestedTurn);
  const olderTurnQuery = useApiQuery(showsTurn && threadTurns && !loadedTurn ? getTurnQuery(turnId) : null);
  const turn = showsTurn ? (loadedTurn ?? [olderTurnQuery.data?.turn].find(isRequestedTurn)) : undefined;
  if (!threadTurns)
    return (
      <Column name="Turn">
        <ColumnLoading errorMessage={errorMessage} />
      </Column>
    );
  return (
    <>
      <TurnColumn
        threadTurns={threadTurns}
        selectedId={turn?.id ?? turnId}
        onLoadMore={() => setLimit(Math.min(MAX_ROWS, limit + TURNS_PER_PAGE))}
      />
      {!showsTurn && (isWideScreen || turnId) && (
        <DetailPane heading={threadTurns.thread.title}>
          <ThreadOverview threadTurns={threadTurns} />
        </DetailPane>
      )}
      {showsTurn && !turn && (
        <Column name="Section">
          <ColumnLoading errorMessage={olderTurnQuery.isFetching ? undefined : olderTurnQuery.errorMessage} />
        </Column>
      )}
      {turn && <SectionColumn turn={turn} thread={threadTurns.thread} selectedSection={section} />}
      {turn && (isWideScreen || section) && <TurnDetail {...{ threadTurns, turn }} section={section ?? "timing"} />}
    </>
  );
}

/**
 * Navigates to the latest thread of `source` on a wide screen, so that the page does not open with a single narrow
 * column.
 */
function useLatestThreadRedirect(isEnabled: boolean, source: XraySource | undefined): void {
  const [shouldRedirect] = useState(() => isEnabled && isWide());
  const thread = useApiQuery(shouldRedirect && source ? getLatestThreadQuery(source.id) : null).data?.[0];
  useEffect(() => {
    if (thread && useLocation.getState().path === ROUTES.xray.build())
      navigate(ROUTES.xray.build(thread.sourceId, thread.id), { replace: true });
  }, [thread]);
}

export default function XrayPage({ selection }: { selection: string[] }) {
  const [sourceId, threadId, turnId, sectionName] = selection;
  const { isOffline } = useConnection();
  const isLive = useXray((state) => state.isLive);
  const fetchedThread = useApiQuery(threadId ? getThreadTurnsQuery(threadId, 1) : null).data?.thread;
  const thread = fetchedThread?.id === threadId ? fetchedThread : undefined;
  const { data: overview, errorMessage } = useApiQuery(recordingOverviewQuery);
  useLatestThreadRedirect(!sourceId, overview?.sources[0]);
  useEffect(() => {
    addEventListener("keydown", moveSelection);
    return () => removeEventListener("keydown", moveSelection);
  }, []);
  return (
    <>
      <TitleBar title="X-ray">
        <IconButton icon="search" label="Search the recordings" onClick={() => showSheet(SearchSheet, {})} />
        <Toggle
          disabled={isOffline}
          isPressed={isLive && !isOffline}
          onChange={(isEnabled) => {
            useXray.setState({ isLive: isEnabled });
            if (isEnabled) invalidateRecordings();
          }}
        >
          Live
        </Toggle>
        {thread && thread.sourceId !== CHAT_SOURCE_ID && <ApprovalToggle thread={thread} />}
      </TitleBar>
      <PendingApprovals />
      {sourceId && (
        <a {...getLinkProps(ROUTES.xray.build(...selection.slice(0, -1)))} className={`row ${styles.backLink}`}>
          <Icon name="chevronLeft" />
          {["Sources", "Threads", "Turns", "Sections"][selection.length - 1]}
          <bdi className="grow truncate muted">{thread?.title}</bdi>
        </a>
      )}
      <div className={styles.columns}>
        <SourceColumn {...{ overview, errorMessage }} selectedId={sourceId} />
        {sourceId && <ThreadColumn key={sourceId} sourceId={sourceId} selectedId={threadId} />}
        {threadId && (
          <ThreadColumns
            key={threadId}
            {...{ threadId, turnId }}
            section={SECTIONS.find((name) => name === sectionName)}
          />
        )}
      </div>
    </>
  );
}
