import { create } from "zustand";
import type { ContextPreview } from "@/protocol/context-preview";

interface ContextPreviewState {
  conversationId: string | null;
  /** The latest preview for each selected model, by its index in the model bar. */
  previews: (ContextPreview | undefined)[];
}

const usePreviewStore = create<ContextPreviewState>(() => ({ conversationId: null, previews: [] }));
const EMPTY_PREVIEWS: ContextPreviewState["previews"] = [];

export function setContextPreview(conversationId: string | null, index: number, preview: ContextPreview): void {
  usePreviewStore.setState((state) => {
    const previews = state.conversationId === conversationId ? [...state.previews] : [];
    previews[index] = preview;
    return { conversationId, previews };
  });
}

/** Returns the context previews for the composer's next prompt. An entry is stale while its replacement loads. */
export const useContextPreviews = (conversationId: string | null) =>
  usePreviewStore((state) => (state.conversationId === conversationId ? state.previews : EMPTY_PREVIEWS));
