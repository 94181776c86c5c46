import { create } from "zustand";

interface Toast {
  id: number;
  message: string;
  action?: { label: string; run: () => void };
}

const MAX_TOASTS = 3;
export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));
export const hideToast = (id: number) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
let nextId = 0;

/**
 * Shows `message` for 5 seconds, or 10 with an `action`. Replaces earlier toasts except those with an action, so that
 * each Undo stays available.
 */
export function showToast(message: string, action?: Toast["action"]): void {
  const id = nextId++;
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((toast) => toast.action), { id, message, action }].slice(-MAX_TOASTS),
  }));
  setTimeout(hideToast, action ? 10_000 : 5000, id);
}
