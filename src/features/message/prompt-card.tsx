import { useState } from "react";
import type { Message } from "@/protocol/conversation";
import { formatCount } from "@/protocol/format";
import { MessageFiles } from "../attachments/message-files";
import { CodeBlock } from "../markdown/code/code-block";
import { PlainText } from "../markdown/plain-text";
import styles from "./message.module.css";
import { splitPromptParts } from "./prompt-parts";

const COLLAPSE_THRESHOLD_CHARACTERS = 900;
const COLLAPSE_THRESHOLD_LINES = 14;
// A collapsed card renders only the first 2,000 characters of each part, which is more than it can display. The full
// text may be megabytes.
const MAX_COLLAPSED_CHARACTERS = 2000;

/** Renders a prompt. A long prompt is collapsed by default, unless `isSearchTarget` is true. */
export function PromptCard({
  text,
  files,
  isSearchTarget,
}: Pick<Message, "text" | "files"> & { isSearchTarget: boolean }) {
  const [isExpanded, setIsExpanded] = useState<boolean>();
  const isLong = text.length > COLLAPSE_THRESHOLD_CHARACTERS || text.split("\n").length > COLLAPSE_THRESHOLD_LINES;
  const isCollapsed = isLong && !(isExpanded ?? isSearchTarget);
  const parts = splitPromptParts(text).slice(0, isCollapsed ? 4 : undefined);
  return (
    <div className={`raised ${styles.card}`}>
      <MessageFiles files={files} />
      <div
        data-body
        inert={isCollapsed && parts.some(({ language }) => language !== undefined)}
        className={isCollapsed ? styles.collapsed : undefined}
      >
        {parts.map(({ text, language }, index) => {
          const visibleText = isCollapsed ? text.slice(0, MAX_COLLAPSED_CHARACTERS) : text;
          return language === undefined ? (
            <PlainText key={index} text={visibleText} />
          ) : (
            <CodeBlock key={index} code={visibleText} language={language} />
          );
        })}
      </div>
      {isLong && (
        <button
          type="button"
          aria-expanded={!isCollapsed}
          className={`row mono muted ${styles.disclosure} ${styles.expandButton}`}
          onClick={() => setIsExpanded(isCollapsed)}
        >
          {isCollapsed ? `Show all ${formatCount(text.length, "character")}` : "Show less"}
        </button>
      )}
    </div>
  );
}
