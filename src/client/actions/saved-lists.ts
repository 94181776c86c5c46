import type { SavedList, Settings } from "@/protocol/workspace";
import { showToast } from "../core/toast-store";
import { useWorkspaceStore } from "../stores/workspace-store";
import { saveSettingsListItem } from "./workspace-actions";

// Delay (3 seconds) before the "not saved" toast, which would otherwise replace the toast that shows the error.
const RETRY_TOAST_DELAY_MS = 3000;

const getListItems = (listName: SavedList): { id: string }[] =>
  useWorkspaceStore.getState().workspace?.settings[listName] ?? [];

export const hasListItem = (list: SavedList, id: string) => getListItems(list).some((item) => item.id === id);

/**
 * Adds or replaces `item` in `list`. If the request fails, shows a toast that calls `reopenEditor`, so that the input
 * is not lost.
 */
export async function saveItem<List extends SavedList>(
  list: List,
  item: Settings[List][number],
  reopenEditor: () => void,
): Promise<boolean> {
  const isSaved = await saveSettingsListItem(list, item.id, item);
  if (!isSaved)
    setTimeout(showToast, RETRY_TOAST_DELAY_MS, "That was not saved.", { label: "Open", run: reopenEditor });
  return isSaved;
}

export async function removeItem(list: SavedList, id: string): Promise<void> {
  const removedItem = getListItems(list).find((item) => item.id === id);
  if (await saveSettingsListItem(list, id))
    showToast("Deleted.", { label: "Undo", run: () => void saveSettingsListItem(list, id, removedItem) });
}
