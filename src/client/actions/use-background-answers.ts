import type { RunningAnswer } from "@/protocol/conversation";
import { getComparedMessages, listRunningAnswerIds } from "../stores/loaded-conversation";
import { useConversation, useActivePath } from "../stores/conversation-selectors";

export interface BackgroundAnswer extends RunningAnswer {
  /** True if the answer is on the active path, above a queued answer; false if it is on an inactive branch. */
  isOnPath: boolean;
}

/**
 * Returns the running answers that the composer's Stop button does not cancel, because they are not at the end of the
 * active path.
 */
export function useBackgroundAnswers(conversationId: string | null): BackgroundAnswer[] {
  const runningAnswers = useConversation(conversationId)?.runningAnswers ?? [];
  const path = useActivePath(conversationId);
  return runningAnswers.flatMap((answer) => {
    const message = path.findLast((candidate) => getComparedMessages(candidate).some(({ id }) => id === answer.id));
    if (!message) return { ...answer, isOnPath: false };
    // The answer's stream reports its end before `runningAnswers` is updated, so the message's status is checked too.
    return message !== path.at(-1) && listRunningAnswerIds(message).includes(answer.id)
      ? { ...answer, isOnPath: true }
      : [];
  });
}
