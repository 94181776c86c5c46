import { create } from "zustand";

/** A block of a message: the child indexes that lead to it from the message's body, and its offset in the viewport. */
export interface BlockAnchor {
  childIndexes: number[];
  topPx: number;
}

export interface HighlightQuery {
  texts: string[];
  /** True for the terms of a search result. False for Find, which also highlights partial words. */
  matchesWholeWords: boolean;
}

/** The depth of the message at the top of the viewport and, in `anchor`, the block of that message at the top. */
export interface ReadingPosition {
  depth: number;
  anchor?: BlockAnchor;
}

/** A request to scroll a message into view. */
export interface JumpRequest extends ReadingPosition {
  conversationId: string;
  /** Index of the highlighted occurrence to show within the message. */
  occurrence?: number;
  /**
   * Set for a branch switch. `bottom` is the viewport position of the previous message's bottom edge, to which the new
   * message is aligned. `direction` is the slide direction.
   */
  branchSwitch?: { messageId: string; bottom: number; direction: 1 | -1; isKeyboardInitiated: boolean };
}

interface JumpState {
  jump: JumpRequest | null;
  /** Text to highlight in the message list. */
  highlightQuery: HighlightQuery | null;
  isFindOpen: boolean;
}

export const useJump = create<JumpState>(() => ({ jump: null, highlightQuery: null, isFindOpen: false }));

export const jumpToMessage = (jumpRequest: JumpRequest, highlightQuery: HighlightQuery | null = null) =>
  useJump.setState({ jump: jumpRequest, highlightQuery });
export const resetJumpState = () => useJump.setState({ jump: null, highlightQuery: null, isFindOpen: false });

export const FIND_FIELD_ID = "find-in-conversation";

export function openFindBar(): void {
  useJump.setState({ isFindOpen: true });
  document.getElementById(FIND_FIELD_ID)?.focus();
}
