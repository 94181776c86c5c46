import { create } from "zustand";
import type { ErrorDetails } from "@/protocol/errors";

interface RejectionNotice extends Pick<ErrorDetails, "message" | "remedy" | "models"> {
  /**
   * Set if the rejected prompt was an edit of the message with this id. The text is restored to that message's editor.
   */
  editedPromptId?: string;
}

/** The last rejected request for each draft key, displayed above the composer. */
export const useRejections = create<Record<string, RejectionNotice | undefined>>(() => ({}));
