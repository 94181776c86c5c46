import type { ContextReport } from "@/protocol/context-preview";
import type { Role } from "@/protocol/conversation";
import type { Attachment } from "@/protocol/files";
import type { ModelDefinition } from "@/protocol/models";
import type { ContextFile } from "../files/file-store";
import type { ModelMessage } from "../gateway/types";

interface ContextMessage {
  id: string;
  depth: number;
  role: Role;
  text: string;
  /** Estimated tokens of `text`. */
  tokens: number;
}

export interface HistoryMessage extends ContextMessage {
  /** Estimated tokens of all ancestor messages, excluding their files. */
  ancestorTextTokens: number;
  createdAt: number;
}

interface BranchFile extends Attachment {
  /** True if the model's host has rejected this file on this branch. */
  isRejected: boolean;
}

/** A message that is pinned or has files, and is therefore a candidate for the context at any depth. */
export interface RetainedMessage extends Omit<ContextMessage, "text"> {
  /** The message's text if it is pinned, and otherwise null. */
  pinnedText: string | null;
  files: BranchFile[];
}

export interface ContextInput {
  model: Pick<ModelDefinition, "name" | "provider" | "capabilities" | "local">;
  windowTokens: number;
  answerTokens: number;
  historyCapTokens: number;
  fileCapTokens: number;
  /** The ratio of the model's token count to the local estimate. */
  ratio: number;
  timeZone: string;
  /** Creation time of the conversation, as a Unix timestamp in milliseconds. */
  startedAt: number;
  instructions: string[];
  memory: string[];
  projectFiles: Attachment[];
  /** The message to answer. Its `createdAt` is the time of the request. */
  prompt: Omit<HistoryMessage, "id" | "role"> & { files: Attachment[] };
  /** The prompt's ancestors, newest first. Each call starts a new iteration, which is read only as far as needed. */
  iterateHistory: () => Iterable<HistoryMessage>;
  /** The prompt's ancestors that are pinned or have files, newest first. */
  retainedMessages: RetainedMessage[];
  loadFile: (file: Attachment) => ContextFile;
  /** Returns the stored summary that best covers the depths less than `firstDepth`. */
  findSummary: (firstDepth: number) => ContextReport["summary"];
  /** Returns the ancestors at depths less than `firstDepth` that are relevant to the prompt, best first. */
  findRelevantMessages: (firstDepth: number) => Iterable<ContextMessage>;
}

export interface CompiledContext {
  /** False if the system text and the prompt with its files exceed the window. Only `report.sizes` is then valid. */
  fitsWindow: boolean;
  turns: ModelMessage[];
  /** The estimated size of the request in tokens, before calibration. */
  promptTokens: number;
  maxTokens: number;
  report: ContextReport;
  /** The name of a file of the prompt that exceeds the byte limit and has no text. */
  oversizedFileName?: string;
}
