import { useLoadedConversations } from "../stores/conversation-store";
import { useDrafts } from "../stores/draft-store";
import { pruneSavedOptions } from "../stores/options-store";

function pruneAllSavedOptions(): void {
  // Skips pruning while `document.hidden` is true, because the write could overwrite text that the user is typing into
  // the same draft in another tab.
  if (!document.hidden) Object.keys(useDrafts.getState()).forEach(pruneSavedOptions);
}

/** Removes pending option changes from the drafts once the loaded conversations include them. */
export function startOptionsSync(): void {
  // Defers `pruneAllSavedOptions` to a microtask, because one action may update both `useDrafts` and
  // `useLoadedConversations`.
  const schedulePruning = () => queueMicrotask(pruneAllSavedOptions);
  useDrafts.subscribe(schedulePruning);
  useLoadedConversations.subscribe(schedulePruning);
  schedulePruning();
}
