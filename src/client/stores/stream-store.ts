import { create } from "zustand";
import type { Attachment } from "@/protocol/files";
import type { Citation } from "@/protocol/generation";
import type { ChatStreamEvent } from "@/protocol/stream-events";

/**
 * The content streamed so far for one answer. Stored separately from the loaded conversation, so that a delta
 * re-renders only one message.
 */
export interface StreamState {
  text: string;
  reasoning: string;
  reasoningMs?: number;
  citations: Citation[];
  files: Attachment[];
}

export const EMPTY_STREAM_STATE: StreamState = { text: "", reasoning: "", citations: [], files: [] };

export const useStreamStates = create<Record<string, StreamState | undefined>>(() => ({}));

export function applyStreamEvent(state: StreamState, event: ChatStreamEvent): StreamState {
  switch (event.type) {
    case "generation.start":
      return EMPTY_STREAM_STATE;
    case "content.delta":
      return { ...state, text: state.text + event.text };
    case "reasoning.delta":
      return { ...state, reasoning: state.reasoning + event.text };
    case "reasoning.end":
      return { ...state, reasoningMs: event.durationMs };
    case "citation":
      return { ...state, citations: [...state.citations, event] };
    case "image":
      return { ...state, files: [...state.files, event.file] };
    default:
      return state;
  }
}

export function removeStreamState(id: string): void {
  useStreamStates.setState(({ [id]: _removedState, ...remainingStates }) => remainingStates, true);
}
