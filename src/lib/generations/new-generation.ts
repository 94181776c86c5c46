import type { Citation } from "@/protocol/generation";
import type { ContextRequest } from "../context/context-loader";
import type { ConversationChanges } from "../conversations/conversation-store";
import type { MessageRow } from "../conversations/tables";

export interface NewGeneration extends ContextRequest {
  answerId: string;
  /**
   * Stores the prompt if it is new, and returns it with the columns to update. Called inside the transaction that
   * stores the answer.
   */
  storePrompt: () => { prompt: MessageRow; conversationChanges: ConversationChanges };
  /** The text of an answer being continued. */
  initialText?: string;
  citations?: Citation[];
  note?: string;
  mergedIds?: string[];
  /** The ids of all answers in the comparison that this answer belongs to. */
  comparedAnswerIds?: string[];
  /** The number of generations, including this one, among which the remaining budget is divided. */
  concurrentGenerationCount?: number;
}
