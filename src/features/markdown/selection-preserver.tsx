import { Component, type ReactNode } from "react";

type SelectionEndpoints = Parameters<Selection["setBaseAndExtent"]>;

function getSelectionEndpoints(): SelectionEndpoints | null {
  const selection = getSelection();
  if (selection?.type !== "Range" || !selection.anchorNode || !selection.focusNode) return null;
  return [selection.anchorNode, selection.anchorOffset, selection.focusNode, selection.focusOffset];
}

let hasSelection = false;
// Reading the selection forces a layout, so `hasSelection` is tracked to skip the read when nothing is selected.
if (typeof document !== "undefined")
  document.addEventListener("selectionchange", () => (hasSelection = getSelectionEndpoints() !== null));

const isValidEndpoint = (node: Node, offset: number) =>
  node.isConnected && offset <= (node instanceof Text ? node.length : node.childNodes.length);

/**
 * Restores the text selection after an update. Replacing a text node's value clears a selection inside it, even if text
 * was only appended. This is a class component because `getSnapshotBeforeUpdate` has no hook equivalent.
 */
export class SelectionPreserver extends Component<{ children: ReactNode }> {
  override getSnapshotBeforeUpdate(): SelectionEndpoints | null {
    return hasSelection ? getSelectionEndpoints() : null;
  }

  override componentDidUpdate(_props: unknown, _state: unknown, previousEndpoints: SelectionEndpoints | null): void {
    if (
      !previousEndpoints ||
      !isValidEndpoint(previousEndpoints[0], previousEndpoints[1]) ||
      !isValidEndpoint(previousEndpoints[2], previousEndpoints[3])
    )
      return;
    const currentEndpoints = getSelectionEndpoints();
    if (previousEndpoints.some((value, index) => value !== currentEndpoints?.[index]))
      getSelection()?.setBaseAndExtent(...previousEndpoints);
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
