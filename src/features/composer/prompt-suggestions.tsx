import { useEffect, useEffectEvent, useId, useState, type RefObject } from "react";
import { foldSearchText } from "@/protocol/text-normalization";
import styles from "./composer.module.css";
import { updateDraft, useDrafts } from "@/client/stores/draft-store";
import { useWorkspace } from "@/client/stores/workspace-store";
import { addSavedPrompt } from "../editors/open-editors";

const INDEX_OFFSETS_BY_KEY: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const MAX_QUERY_LENGTH = 100;

/**
 * Lists the saved prompts whose names contain the draft text after the slash. While the list is visible, it handles the
 * arrow keys and Enter.
 */
export default function PromptSuggestions({
  draftKey,
  textareaRef,
}: {
  draftKey: string;
  textareaRef: RefObject<HTMLTextAreaElement | null>;
}) {
  const query = useDrafts((drafts) => drafts[draftKey]?.text.slice(1, MAX_QUERY_LENGTH) ?? "");
  const { prompts } = useWorkspace().settings;
  const [isDismissed, setDismissed] = useState(false);
  const [highlight, setHighlight] = useState({ query, index: 0 });
  const listId = useId();

  const matchingPrompts = prompts.filter(({ name }) => foldSearchText(name).includes(foldSearchText(query)));
  const suggestions = isDismissed
    ? []
    : [
        ...matchingPrompts.map(({ name, text }) => ({ name, text, run: () => updateDraft(draftKey, { text }) })),
        ...(query
          ? []
          : [
              {
                name: "Save a new prompt…",
                text: "",
                run: () => {
                  updateDraft(draftKey, { text: "" });
                  addSavedPrompt();
                },
              },
            ]),
      ];
  const activeIndex = highlight.query === query ? highlight.index : 0;
  const activeId = suggestions[activeIndex] ? `${listId}-${activeIndex}` : null;

  const handleKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const offset = INDEX_OFFSETS_BY_KEY[event.key];
    if (suggestions.length === 0 || event.isComposing || event.keyCode === 229 || event.shiftKey) return;
    if (offset) setHighlight({ query, index: (activeIndex + offset + suggestions.length) % suggestions.length });
    else if (event.key === "Enter" || event.key === "Tab") suggestions[activeIndex]?.run();
    else if (event.key === "Escape") setDismissed(true);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  useEffect(() => {
    const element = textareaRef.current;
    if (!element || !activeId) return;
    const listener = (event: KeyboardEvent) => handleKeyDown(event);
    element.addEventListener("keydown", listener);
    element.setAttribute("aria-activedescendant", activeId);
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => {
      element.removeEventListener("keydown", listener);
      element.removeAttribute("aria-activedescendant");
    };
  }, [textareaRef, activeId]);

  if (suggestions.length === 0) return null;
  return (
    <div
      role="listbox"
      aria-label="Saved prompts"
      tabIndex={-1}
      className={`inset scroll-y ${styles.promptSuggestions}`}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map(({ name, text, run }, index) => (
        <div
          key={index}
          id={`${listId}-${index}`}
          role="option"
          aria-selected={index === activeIndex}
          className="row"
          onClick={run}
        >
          <b className="truncate">{name}</b>
          <span className="muted grow truncate">{text.slice(0, 200)}</span>
        </div>
      ))}
    </div>
  );
}
