import { diffLines } from "diff";
import { useMemo, useState } from "react";
import type { Turn, TurnContent, XrayThread } from "@/protocol/xray";
import { ROUTES } from "@/protocol/routes";
import { SegmentedControl } from "@/ui/segmented-control";
import { Toggle } from "@/ui/buttons";
import { navigate } from "@/client/routing/navigation";
import styles from "./xray.module.css";

const CONTEXT_LINE_COUNT = 2;
const DIFF_TIMEOUT_MS = 500;

function LineDiff({ oldText, newText }: { oldText: string; newText: string }) {
  const changes = useMemo(
    () => diffLines(`${oldText}\n`, `${newText}\n`, { timeout: DIFF_TIMEOUT_MS }),
    [oldText, newText],
  );
  if (!changes) return <pre>The two have too little in common to compare.</pre>;
  return (
    <pre>
      {changes.map(({ value, added, removed }, index) => {
        const lines = value.slice(0, -1).split("\n");
        if (added) return <ins key={index}>{lines.map((line) => `+ ${line}\n`)}</ins>;
        if (removed) return <del key={index}>{lines.map((line) => `- ${line}\n`)}</del>;
        const visibleLines =
          lines.length > 2 * CONTEXT_LINE_COUNT + 1
            ? [...lines.slice(0, CONTEXT_LINE_COUNT), "⋮", ...lines.slice(-CONTEXT_LINE_COUNT)]
            : lines;
        return visibleLines.map((line) => `  ${line}\n`);
      })}
    </pre>
  );
}

export function SystemPromptView({
  turn,
  thread,
  content: { system = "", earlierSystem, versions = [] },
}: {
  turn: Turn;
  thread: XrayThread;
  content: TurnContent;
}) {
  const [showsDiff, setShowsDiff] = useState(true);
  const currentVersion = versions.findLast(({ number }) => number <= turn.number);
  const adjacentVersions = versions
    .slice(Math.max(0, versions.findIndex((version) => version === currentVersion) - 3))
    .slice(0, 7);
  return (
    <>
      {versions.length > 1 && (
        <div className={`row ${styles.buttonRow}`}>
          <SegmentedControl
            label="Version"
            options={adjacentVersions.map(
              (version) => [version, `v${versions.indexOf(version) + 1} · #${version.number}`] as const,
            )}
            value={currentVersion}
            onChange={(version) => navigate(ROUTES.xray.build(thread.sourceId, thread.id, version?.turnId, "system"))}
          />
          {earlierSystem !== undefined && (
            <Toggle isPressed={showsDiff} onChange={setShowsDiff}>
              Changes
            </Toggle>
          )}
        </div>
      )}
      <div className={`inset ${styles.text}`}>
        {earlierSystem !== undefined && showsDiff ? (
          <LineDiff oldText={earlierSystem} newText={system} />
        ) : (
          <pre>{system || "There is no system prompt."}</pre>
        )}
      </div>
    </>
  );
}
