import type { MouseEvent } from "react";
import { create } from "zustand";

/**
 * Location store of the client-side router. The Next.js router is bypassed, because it sends a request on each
 * navigation, which is too slow on a poor connection.
 */
export const useLocation = create<{
  path: string | null;
  /** True if an in-app link or command caused the navigation; false for Back, a page load or a notification. */
  isExplicit: boolean;
}>(() => ({ path: null, isExplicit: false }));

/**
 * Stack of the close callbacks of open overlays; Back calls the last one. All overlays share one history entry, which
 * exists while any is open.
 */
const overlayStack: (() => void)[] = [];
let hasOverlayEntry = false;
/** Callbacks deferred until the app's own `history.back()` call completes. Undefined if no such call is in progress. */
let afterBackCallbacks: (() => void)[] | undefined;
let loadNextPage: (() => void) | undefined;

// Calls `method` from `History.prototype`, because Next.js patches the `history` instance.
const writeHistoryEntry = (method: "pushState" | "replaceState", path: string, isOverlay = false) =>
  History.prototype[method].call(history, { overlay: isOverlay }, "", path);

const isOverlayEntry = () => history.state?.overlay === true;

function syncOverlayEntry(): void {
  if (afterBackCallbacks || hasOverlayEntry === overlayStack.length > 0) return;
  hasOverlayEntry = !hasOverlayEntry;
  if (hasOverlayEntry) return writeHistoryEntry("pushState", location.href, true);
  afterBackCallbacks = [];
  history.back();
}

export function navigate(path: string, { replace = false, isExplicit = true } = {}): void {
  useLocation.setState({ path, isExplicit });
  // Stop if a store subscriber has redirected to another path.
  if (useLocation.getState().path !== path) return;
  const updateHistory = () => {
    if (path === location.pathname + location.search) return;
    writeHistoryEntry(replace || hasOverlayEntry ? "replaceState" : "pushState", path);
    hasOverlayEntry = false;
    setTimeout(syncOverlayEntry, 50);
  };
  if (afterBackCallbacks) afterBackCallbacks.push(updateHistory);
  else updateHistory();
}

/**
 * Replaces the document with the URL from `getUrl`. A history traversal, as when a sheet closes, cancels the load, so
 * each `popstate` event restarts it.
 */
export function replaceDocument(getUrl: () => string): void {
  loadNextPage = () => location.replace(getUrl());
  loadNextPage();
}

/**
 * Triggers the browser's "Leave site?" dialog for the `beforeunload` event, except during `replaceDocument`. That
 * navigation is mandatory and restarts whenever a sheet closes, which would repeat the dialog.
 */
export function confirmUnload(event: Event): void {
  if (!loadNextPage) event.preventDefault();
}

function handlePopState(event: PopStateEvent): void {
  event.stopImmediatePropagation();
  const deferredCallbacks = afterBackCallbacks;
  afterBackCallbacks = undefined;
  if (!deferredCallbacks && hasOverlayEntry) overlayStack.pop()?.();
  // Forward navigation can reach the history entry of an overlay that is already closed.
  hasOverlayEntry = isOverlayEntry();
  for (const updateHistory of deferredCallbacks ?? []) updateHistory();
  useLocation.setState({ path: location.pathname, isExplicit: false });
  syncOverlayEntry();
  // Defer the load, because Chromium may cancel one that starts before the history traversal has ended.
  if (loadNextPage) setTimeout(loadNextPage);
}

export function startNavigation(): void {
  useLocation.setState({ path: location.pathname });
  addEventListener("popstate", handlePopState, { capture: true });
  // A reload preserves an overlay's history entry but not the overlay. Remove that entry, or Back would have no visible
  // effect.
  hasOverlayEntry = isOverlayEntry();
  syncOverlayEntry();
}

/**
 * Registers an open overlay, and returns the function that unregisters it. Back navigation calls `close` once, or is
 * ignored if `dismissible` is false.
 */
export function registerOverlay(closeOverlay: () => void, isDismissible: boolean): () => void {
  const handleBack = () => {
    if (isDismissible) closeOverlay();
    else overlayStack.push(handleBack);
  };
  overlayStack.push(handleBack);
  // Deferred, so that replacing one sheet with another does not change the history.
  setTimeout(syncOverlayEntry);
  return () => {
    if (overlayStack.includes(handleBack)) overlayStack.splice(overlayStack.indexOf(handleBack), 1);
    setTimeout(syncOverlayEntry);
  };
}

/** Returns the props of an in-app link to `path`. A click with a modifier key keeps the browser's default behavior. */
export function getLinkProps(path: string, onNavigate?: () => void) {
  const onClick = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(path);
    onNavigate?.();
  };
  return { href: path, onClick };
}
