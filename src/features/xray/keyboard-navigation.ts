import { navigate } from "@/client/routing/navigation";

/**
 * Handles arrow-key navigation. Up and Down move within the last column that has a selection; Right opens the next
 * column, and Left returns to the previous one.
 */
export function moveSelection(event: KeyboardEvent): void {
  const { key, target, metaKey, ctrlKey, altKey } = event;
  if (!key.startsWith("Arrow") || metaKey || ctrlKey || altKey) return;
  if (target instanceof Element && target.closest("input, textarea, [role=dialog], [role=menu], [data-detail]")) return;
  const columns = [...document.querySelectorAll("[data-column]")].map((column) => [...column.querySelectorAll("a")]);
  const findSelectedRow = (rows: HTMLAnchorElement[] = []) => rows.find((row) => row.ariaCurrent);
  const columnIndex = columns.findLastIndex(findSelectedRow);
  const rows = columns[columnIndex] ?? [];
  const rowIndex = rows.findIndex((row) => row.ariaCurrent);
  const rowsByKey: Record<string, HTMLAnchorElement | undefined> = {
    ArrowUp: rows[rowIndex - 1],
    ArrowDown: columnIndex < 0 ? columns[0]?.[0] : rows[rowIndex + 1],
    ArrowLeft: findSelectedRow(columns[columnIndex - 1]),
    ArrowRight: columns[columnIndex + 1]?.[0],
  };
  const row = rowsByKey[key];
  event.preventDefault();
  if (!row) return;
  navigate(row.pathname, { replace: true });
  row.focus();
}
