import type { ComponentType, ReactNode } from "react";
import { create } from "zustand";

export interface HostedSheetProps {
  open: boolean;
  onClose: () => void;
}

const useSheetHostStore = create<{
  renderSheet: ((sheetProps: HostedSheetProps) => ReactNode) | null;
  open: boolean;
  sequenceNumber: number;
}>(() => ({
  renderSheet: null,
  open: false,
  sequenceNumber: 0,
}));

/**
 * Renders `Sheet` in `SheetHost`, replacing the current sheet. It stays mounted even if the row that opened it is
 * scrolled out of view and unmounted.
 */
export function showSheet<Props extends object>(
  Sheet: ComponentType<Props & HostedSheetProps>,
  props: NoInfer<Props>,
): void {
  useSheetHostStore.setState(({ sequenceNumber }) => ({
    renderSheet: (sheetProps) => <Sheet key={sequenceNumber} {...props} {...sheetProps} />,
    open: true,
    sequenceNumber: sequenceNumber + 1,
  }));
}

export function SheetHost() {
  const { renderSheet, open, sequenceNumber } = useSheetHostStore();
  // Compare `sequenceNumber`, because a sheet may open another sheet before it calls `onClose`.
  const onClose = () =>
    useSheetHostStore.setState((state) => (state.sequenceNumber === sequenceNumber ? { open: false } : state));
  return renderSheet?.({ open, onClose });
}
