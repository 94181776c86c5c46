import { createContext, use } from "react";
import type { ConversationPage } from "@/protocol/conversation";
import type { Workspace } from "@/protocol/workspace";

/** Data that the server embeds in the page, so that the first paint needs no further request. */
export interface InitialData {
  path: string;
  workspace: Workspace;
  page: ConversationPage | null;
}

export const InitialDataContext = createContext<InitialData | null>(null);

/**
 * Returns the server-rendered data. It is the fallback for the stores, which are empty on the server and during
 * hydration.
 */
export function useInitialData(): InitialData {
  const initialData = use(InitialDataContext);
  if (!initialData) throw new Error("useInitialData was called outside InitialDataContext.");
  return initialData;
}
