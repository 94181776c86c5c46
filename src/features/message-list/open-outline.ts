import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";

const OutlineSheet = createLazyComponent(() => import("./outline-sheet"));

export const openOutline = (conversationId: string) => showSheet(OutlineSheet, { conversationId });
