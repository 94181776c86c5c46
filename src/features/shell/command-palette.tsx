import { ROUTES } from "@/protocol/routes";
import { setAppearancePreference } from "@/ui/appearance";
import { navigate } from "@/client/routing/navigation";
import { NEW_CONVERSATION_KEY, updateDraft } from "@/client/stores/draft-store";
import { openNewProjectSheet } from "../editors/open-new-project-sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import type { Command } from "../search/command";
import { Palette } from "../search/palette";
import { isCommandAvailable, SHORTCUT_COMMANDS } from "./shortcuts";

function startTemporaryConversation(): void {
  updateDraft(NEW_CONVERSATION_KEY, { temporary: true });
  navigate(ROUTES.home.build());
}

const PALETTE_COMMANDS: Command[] = [
  SHORTCUT_COMMANDS.newConversation,
  { name: "Temporary conversation", run: startTemporaryConversation },
  { name: "New project", run: () => openNewProjectSheet() },
  SHORTCUT_COMMANDS.pickModel,
  SHORTCUT_COMMANDS.findInConversation,
  SHORTCUT_COMMANDS.showOutline,
  SHORTCUT_COMMANDS.stopAnswer,
  { name: "Usage", run: () => navigate(ROUTES.usage.build()) },
  { name: "X-ray", run: () => navigate(ROUTES.xray.build()) },
  { name: "Settings", run: () => navigate(ROUTES.settings.build()) },
  {
    name: "Switch theme",
    run: () => setAppearancePreference("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark"),
  },
  SHORTCUT_COMMANDS.showShortcuts,
];

export default function CommandPalette(sheetProps: HostedSheetProps) {
  return <Palette commands={PALETTE_COMMANDS.filter(isCommandAvailable)} {...sheetProps} />;
}
