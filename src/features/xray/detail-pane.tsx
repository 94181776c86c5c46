import { useState, type ReactNode } from "react";
import { CHAT_SOURCE_ID, type SectionName, type ThreadTurns, type Turn } from "@/protocol/xray";
import { useIsWide } from "@/ui/device";
import { IconButton } from "@/ui/buttons";
import { SectionView } from "./section-view";
import { Timeline } from "./timeline";
import { ReplayLink, TurnAlerts, TurnSummary } from "./turn-summary";
import styles from "./xray.module.css";

export function DetailPane({ heading, children }: { heading: ReactNode; children: ReactNode }) {
  const [isExpanded, setExpanded] = useState(false);
  return (
    <section
      aria-label="Detail"
      data-detail
      data-expanded={isExpanded || undefined}
      tabIndex={0}
      className={`scroll-y ${styles.detail}`}
    >
      <div className="row">
        <h2 className="caption grow truncate">{heading}</h2>
        {useIsWide() && (
          <IconButton
            icon={isExpanded ? "chevronRight" : "chevronLeft"}
            label={isExpanded ? "Show the columns" : "Widen"}
            onClick={() => setExpanded(!isExpanded)}
          />
        )}
      </div>
      <div className="stack">{children}</div>
    </section>
  );
}

export function TurnDetail({
  threadTurns,
  turn,
  section,
}: {
  threadTurns: ThreadTurns;
  turn: Turn;
  section: SectionName;
}) {
  const { thread } = threadTurns;
  return (
    <DetailPane
      heading={
        <>
          {section} · #{turn.number}
          {section === "response" && <span className={styles.id}> · {turn.modelId}</span>}
        </>
      }
    >
      <TurnAlerts turn={turn} section={section} />
      <ReplayLink {...{ turn, thread, section }} />
      {section === "timing" ? (
        <>
          <TurnSummary {...{ turn, thread }} canStop={thread.sourceId !== CHAT_SOURCE_ID || turn.lane === "replay"} />
          <Timeline threadTurns={threadTurns} selectedId={turn.id} />
        </>
      ) : (
        <SectionView key={turn.id + section} {...{ turn, thread, section }} />
      )}
    </DetailPane>
  );
}
