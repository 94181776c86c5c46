import { create } from "zustand";
import type { Message } from "@/protocol/conversation";
import { createPrefixedStorage } from "../storage/local-storage";
import { isMessageRunning } from "./loaded-conversation";

const storage = createPrefixedStorage("pane");

/** Maps the id of each compared prompt to the id of the answer that the user focused. */
export const useFocusedPanes = create<Record<string, string | undefined>>(() => ({}));

export function focusPane({ parentId, id }: Message): void {
  const focusedIdsByPromptId = { [parentId ?? ""]: id };
  useFocusedPanes.setState(focusedIdsByPromptId);
  storage.write("last", focusedIdsByPromptId);
}

export const loadFocusedPane = () => useFocusedPanes.setState(storage.readAll().last ?? {});

/**
 * Returns the compared answer that the next prompt would be a child of. Prefers the focused answer, then an answer that
 * has content or is still running.
 */
export function getFocusedPane(message: Message, focusedIdsByPromptId = useFocusedPanes.getState()): Message {
  const panes = message.compared ?? [];
  const nonEmptyPanes = panes.filter((pane) => pane.text.trim() || pane.files || isMessageRunning(pane));
  return (
    panes.find(({ id }) => id === focusedIdsByPromptId[message.parentId ?? ""]) ??
    nonEmptyPanes.find(({ id }) => id === message.id) ??
    nonEmptyPanes[0] ??
    panes[0] ??
    message
  );
}
