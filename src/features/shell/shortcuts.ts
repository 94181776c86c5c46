import { ROUTES } from "@/protocol/routes";
import { navigate, useLocation } from "@/client/routing/navigation";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";
import { COMPOSER_ID } from "../composer/composer";
import { openConversationModelPicker } from "@/client/actions/model-selection";
import { stopAllGenerations } from "@/client/actions/stop-generation";
import { openFindBar } from "@/client/stores/jump-store";
import { openOutline } from "../message-list/open-outline";
import { getOpenConversationId } from "@/client/routing/routes";
import { isApplePlatform } from "@/ui/device";
import type { Command } from "../search/command";

const ShortcutsSheet = createLazyComponent(() => import("./shortcuts-sheet"));
export const CommandPalette = createLazyComponent(() => import("./command-palette"));

export const openPalette = () => showSheet(CommandPalette, {});

function openModelPicker(): void {
  const id = getOpenConversationId();
  if (!id && useLocation.getState().path !== ROUTES.home.build()) navigate(ROUTES.home.build());
  openConversationModelPicker(id);
}

function stopAnswer(): void {
  const id = getOpenConversationId();
  if (id) stopAllGenerations(id);
}

/** The commands that have a shortcut. They are in the first load, since a key event must be handled synchronously. */
export const SHORTCUT_COMMANDS = {
  search: { name: "Search", shortcut: "mod+k", run: openPalette },
  newConversation: { name: "New conversation", shortcut: "mod+shift+o", run: () => navigate(ROUTES.home.build()) },
  pickModel: { name: "Pick a model", shortcut: "mod+j", run: openModelPicker },
  findInConversation: { name: "Find in conversation", shortcut: "mod+f", requiresConversation: true, run: openFindBar },
  showOutline: {
    name: "Outline",
    shortcut: "mod+shift+l",
    requiresConversation: true,
    run: () => openOutline(getOpenConversationId() ?? ""),
  },
  stopAnswer: { name: "Stop the answer", shortcut: "mod+.", requiresConversation: true, run: stopAnswer },
  focusComposer: {
    name: "Go to the composer",
    shortcut: "shift+escape",
    run: () => document.getElementById(COMPOSER_ID)?.focus(),
  },
  showShortcuts: { name: "Keyboard shortcuts", shortcut: "mod+/", run: () => showSheet(ShortcutsSheet, {}) },
} satisfies Record<string, Command>;

export const isCommandAvailable = ({ requiresConversation }: Command) =>
  !requiresConversation || getOpenConversationId() !== null;

export function runShortcut(event: KeyboardEvent): void {
  // On Apple platforms, Ctrl with a letter is a text editing shortcut, so only ⌘ counts as the modifier.
  const hasModifier = isApplePlatform() ? event.metaKey : event.ctrlKey || event.metaKey;
  if (event.altKey || event.isComposing || (!hasModifier && event.key !== "Escape")) return;
  // Shift counts only with named keys and letters, since some keyboard layouts, such as French, need it to type "/" or
  // ".".
  const hasShift = event.shiftKey && /^[a-z]/i.test(event.key);
  const pressedShortcut = [hasModifier && "mod", hasShift && "shift", event.key.toLowerCase()]
    .filter(Boolean)
    .join("+");
  const command = Object.values(SHORTCUT_COMMANDS).find(({ shortcut }) => shortcut === pressedShortcut);
  if (!command || !isCommandAvailable(command)) return;
  event.preventDefault();
  command.run();
}
