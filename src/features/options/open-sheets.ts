import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";

const ContextSheet = createLazyComponent(() => import("./context-sheet"));
const OptionsSheet = createLazyComponent(() => import("./options-sheet"));

export const openContextSheet = (conversationId: string | null) => showSheet(ContextSheet, { conversationId });
export const openOptionsSheet = (conversationId: string | null) => showSheet(OptionsSheet, { conversationId });
