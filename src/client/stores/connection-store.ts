import { create } from "zustand";

export const useConnection = create(() => ({
  isOffline: false,
  /**
   * Incremented each time the workspace and the conversation list have been refetched after the change stream opened.
   */
  syncCount: 0,
}));
