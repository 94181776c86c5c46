import { create } from "zustand";

/** ID of the message whose actions are revealed. The latest message always shows its actions. */
export const useRevealedMessageStore = create<{ id: string | null }>(() => ({ id: null }));
