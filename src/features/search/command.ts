import { isApplePlatform } from "@/ui/device";

export interface Command {
  name: string;
  /** Key combination joined by "+". "mod" is ⌘ on Apple devices and Ctrl elsewhere. */
  shortcut?: string;
  requiresConversation?: true;
  run: () => void;
}

export function formatShortcut(shortcut: string): string {
  const modifierLabels: Record<string, string> = isApplePlatform()
    ? { mod: "⌘", shift: "⇧" }
    : { mod: "Ctrl ", shift: "Shift " };
  return shortcut
    .split("+")
    .map(
      (key) =>
        modifierLabels[key] ??
        (key === "escape" ? "Esc" : key.replace(/^./, (firstCharacter) => firstCharacter.toUpperCase())),
    )
    .join("");
}
