import { useState } from "react";
import { create } from "zustand";

const BUDGET_NOTICE_STORAGE_KEY = "notice:budget";

/** Keys of the context omissions that the user has dismissed since the page loaded. */
export const useDismissedOmissions = create<ReadonlySet<string>>(() => new Set());

export const dismissOmissions = (keys: string[]) =>
  useDismissedOmissions.setState((dismissedKeys) => new Set([...dismissedKeys, ...keys]), true);

/**
 * Returns whether the warning about the limit `cap` is dismissed, and the function that dismisses it. A dismissal
 * persists across reloads, and applies only to that period, that amount and the current date.
 */
export function useBudgetNoticeDismissal(cap: { period: string; capUsd: number } | undefined) {
  const noticeId = JSON.stringify([cap?.period, cap?.capUsd, new Date().toDateString()]);
  const [dismissedNoticeId, setDismissedNoticeId] = useState(() => localStorage.getItem(BUDGET_NOTICE_STORAGE_KEY));
  const dismissNotice = () => {
    setDismissedNoticeId(noticeId);
    localStorage.setItem(BUDGET_NOTICE_STORAGE_KEY, noticeId);
  };
  return { isDismissed: dismissedNoticeId === noticeId, dismissNotice };
}
