import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { createLazyComponent } from "./lazy-loading";

export const NameSheet = createLazyComponent(() => import("./name-sheet"));
export const ConfirmSheet = createLazyComponent(() => import("./confirm-sheet"));

export const NAME_SHEET_DEFAULTS = { label: "Name", action: "Save name", maxLength: MAX_NAME_CHARACTERS };
