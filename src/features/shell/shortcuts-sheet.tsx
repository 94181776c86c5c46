import { DescriptionList } from "@/ui/description-list";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { SHORTCUT_COMMANDS } from "./shortcuts";
import { formatShortcut } from "../search/command";

export default function ShortcutsSheet(sheetProps: HostedSheetProps) {
  return (
    <Sheet title="Keyboard shortcuts" {...sheetProps}>
      <DescriptionList
        items={Object.values(SHORTCUT_COMMANDS).map(({ name, shortcut }) => [name, formatShortcut(shortcut)])}
      />
      <DescriptionList
        items={[
          ["Send", "Enter"],
          ["New line", formatShortcut("shift+enter")],
          ["Edit your last message", "↑ in an empty composer"],
          ["Close", "Esc"],
        ]}
      />
    </Sheet>
  );
}
