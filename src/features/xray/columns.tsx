import { formatCount, formatBytes, formatCost, formatDuration, formatSpend, formatTokens } from "@/protocol/format";
import {
  MAIN_REQUEST_GROUP,
  MAX_ROWS,
  RECORDING_RETENTION_DAYS,
  TURNS_PER_PAGE,
  type SectionName,
  type ThreadTurns,
  type Turn,
  type XrayOverview,
  type XrayThread,
} from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { useState } from "react";
import { Button } from "@/ui/buttons";
import { formatCompactTimestamp } from "@/ui/date-format";
import { getThreadListQuery } from "@/client/api/resources/recordings";
import { useApiQuery } from "@/client/sync/query-hooks";
import { ColumnLoading, Column, ColumnRow } from "./column";
import {
  describeContext,
  getRequestGroupNames,
  estimatePartTokens,
  STATUS_LABELS,
  getContextUsageRatio,
} from "./turn-metrics";
import styles from "./xray.module.css";

export const OVERVIEW_PATH_SEGMENT = "overview";

const hasCredential = ({ maskedCredentials }: Turn) =>
  Boolean(maskedCredentials?.request?.length || maskedCredentials?.response?.length);

export function SourceColumn({
  overview,
  errorMessage,
  selectedId,
}: {
  overview?: XrayOverview;
  errorMessage?: string;
  selectedId?: string;
}) {
  return (
    <Column name="Source">
      {overview?.sources.map(({ id, name, client, threadCount }) => (
        <ColumnRow
          key={id}
          to={ROUTES.xray.build(id)}
          isSelected={id === selectedId}
          name={name}
          detail={client || formatCount(threadCount, "thread")}
        />
      )) ?? <ColumnLoading errorMessage={errorMessage} />}
      {overview && (
        <p className={`note muted ${styles.placeholder}`}>
          {overview.sources.length > 0
            ? `${formatBytes(overview.bytes)}, kept ${RECORDING_RETENTION_DAYS} days unless starred.`
            : "Nothing is recorded yet. Every request to a model will show here."}
        </p>
      )}
    </Column>
  );
}

export function ThreadColumn({ sourceId, selectedId }: { sourceId: string; selectedId?: string }) {
  const [limit, setLimit] = useState(TURNS_PER_PAGE);
  const { data: threads, errorMessage } = useApiQuery(getThreadListQuery(sourceId, limit));
  return (
    <Column name="Thread">
      {threads?.map(({ id, title, starred, spend, lastAt, turnCount, holding }) => (
        <ColumnRow
          key={id}
          to={ROUTES.xray.build(sourceId, id)}
          isSelected={id === selectedId}
          name={`${starred ? "★ " : ""}${title}`}
          metric={<span className="cost">{formatSpend(spend)}</span>}
          detail={`${formatCompactTimestamp(lastAt)} · ${formatCount(turnCount, "turn")}${holding ? " · held" : ""}`}
        />
      )) ?? <ColumnLoading errorMessage={errorMessage} />}
      {threads?.length === limit && limit < MAX_ROWS && (
        <Button onClick={() => setLimit(limit + TURNS_PER_PAGE)}>Show older</Button>
      )}
    </Column>
  );
}

export function TurnColumn({
  threadTurns: { thread, turns },
  selectedId,
  onLoadMore,
}: {
  threadTurns: ThreadTurns;
  selectedId?: string;
  onLoadMore: () => void;
}) {
  const groupNames = getRequestGroupNames(turns);
  return (
    <Column name="Turn">
      <ColumnRow
        to={ROUTES.xray.build(thread.sourceId, thread.id, OVERVIEW_PATH_SEGMENT)}
        isSelected={selectedId === OVERVIEW_PATH_SEGMENT}
        name="Timeline"
        detail={`${formatCount(groupNames.size, "lane")} · star, export`}
      />
      {turns.map((turn) => (
        <ColumnRow
          key={turn.id}
          to={ROUTES.xray.build(thread.sourceId, thread.id, turn.id)}
          isSelected={turn.id === selectedId}
          name={`#${turn.number} ${[turn.lane !== MAIN_REQUEST_GROUP && `↳ ${groupNames.get(turn.lane)}`, turn.bytes.original && "edited", hasCredential(turn) && "credential", turn.label || STATUS_LABELS[turn.status]].filter(Boolean).join(" · ")}`}
          metric={
            turn.cost ? (
              <span className="cost">{formatCost(turn.cost)}</span>
            ) : (
              (turn.status === "running" || turn.status === "held") && (
                <span role="img" aria-label={STATUS_LABELS[turn.status]} className="row">
                  <span className="indicator active" />
                </span>
              )
            )
          }
          detail={describeContext(turn)}
          meterFraction={getContextUsageRatio(turn)}
        />
      ))}
      {turns.length < Math.min(thread.turnCount, MAX_ROWS) && <Button onClick={onLoadMore}>Show older</Button>}
    </Column>
  );
}

export function SectionColumn({
  turn,
  thread,
  selectedSection,
}: {
  turn: Turn;
  thread: XrayThread;
  selectedSection?: SectionName;
}) {
  const { change, tokens, durationMs, bytes } = turn;
  const getSectionLinkProps = (section: SectionName) => ({
    to: ROUTES.xray.build(thread.sourceId, thread.id, turn.id, section),
    isSelected: section === selectedSection,
  });
  const getPromptPartProps = (name: Parameters<typeof estimatePartTokens>[1]) => ({
    ...getSectionLinkProps(name),
    metric: formatTokens(estimatePartTokens(turn, name)),
    meterFraction: turn.windowTokens && estimatePartTokens(turn, name) / turn.windowTokens,
  });
  return (
    <Column name="Section" heading={`Section · #${turn.number}`}>
      <ColumnRow
        {...getPromptPartProps("system")}
        name="System"
        detail={change === "system" && `changed at #${turn.number}`}
      />
      <ColumnRow
        {...getPromptPartProps("tools")}
        name="Tools"
        detail={formatCount(turn.toolCount, "tool") + (change === "tools" ? ", changed" : "")}
      />
      <ColumnRow
        {...getPromptPartProps("messages")}
        name="Messages"
        detail={formatCount(turn.messageCount, "message")}
      />
      <ColumnRow
        {...getSectionLinkProps("response")}
        name="Response"
        metric={tokens.completionTokens !== undefined && formatTokens(tokens.completionTokens)}
      />
      <ColumnRow
        {...getSectionLinkProps("timing")}
        name="Timing, cost"
        metric={durationMs !== null && formatDuration(durationMs)}
      />
      <ColumnRow
        {...getSectionLinkProps("raw")}
        name="Raw"
        metric={formatBytes(bytes.request ?? 0)}
        detail={bytes.original !== undefined && "edited"}
      />
    </Column>
  );
}
