import { RESUME_QUERY } from "@/protocol/offline";
import { ROUTES } from "@/protocol/routes";
import { navigate, useLocation } from "../routing/navigation";
import { createPrefixedStorage } from "../storage/local-storage";
import { parseConversationId } from "../routing/routes";
import { jumpToMessage, type ReadingPosition } from "../stores/jump-store";

const storage = createPrefixedStorage("place");

let getReadingPosition: (() => ReadingPosition | undefined) | undefined;

function writeLocation({ depth, anchor }: Partial<ReadingPosition> = {}): void {
  storage.write("last", {
    path: useLocation.getState().path ?? ROUTES.home.build(),
    depth,
    anchor: anchor && { childIndexes: anchor.childIndexes, topPx: anchor.topPx },
  });
}

export const saveLocation = () => writeLocation(getReadingPosition?.());

/**
 * Registers `getPosition` as the source of the reading position for `saveLocation`, which also runs on
 * `visibilitychange`. Returns a function that unregisters it.
 */
export function trackReadingPosition(getPosition: () => ReadingPosition | undefined): () => void {
  getReadingPosition = getPosition;
  document.addEventListener("visibilitychange", saveLocation);
  return () => {
    getReadingPosition = undefined;
    document.removeEventListener("visibilitychange", saveLocation);
  };
}

/**
 * Restores the saved path and reading position if the URL has the resume query, and saves each later path. iOS may
 * terminate a background app and restart it at the manifest's start URL.
 */
export function restoreLocation(): void {
  const { last: savedLocation } = storage.readAll();
  if (location.search === RESUME_QUERY) {
    const conversationId = parseConversationId(savedLocation?.path ?? null);
    navigate(savedLocation?.path ?? location.pathname, { replace: true });
    if (conversationId && savedLocation?.depth !== undefined)
      jumpToMessage({ conversationId, depth: savedLocation.depth, anchor: savedLocation.anchor });
  } else {
    writeLocation();
  }
  useLocation.subscribe(({ path }, previousState) => path !== previousState.path && writeLocation());
}
