import { create } from "zustand";

/**
 * X-ray page state. While `isLive` is false, change events do not refetch the recordings. `searchTerm` is the term to
 * highlight after a search result is opened.
 */
export const useXray = create(() => ({ isLive: true, searchTerm: "" }));
