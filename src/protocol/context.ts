/** The options that a preset replaces. Options that the model does not support are not sent. */
export interface ModelOptions {
  instructions?: string;
  effort?: string;
  temperature?: number;
  maxTokens?: number;
}

/** The options in effect for a conversation, on every device. */
export interface ConversationOptions extends ModelOptions {
  webSearch?: boolean;
  /** Name of the loaded preset. */
  preset?: string;
  /** The values that were in effect before a preset was loaded. Unloading restores them. */
  ownOptions?: ModelOptions;
  /**
   * The `instructions` in effect before a preset was loaded. Set instead of `ownOptions` in data stored by version
   * 0.1.0.
   */
  ownInstructions?: string;
}

export const CONTEXT_PARTS = [
  "instructions",
  "memory",
  "summary",
  "pinned",
  "recent",
  "recalled",
  "files",
  "prompt",
] as const;
export type ContextSizes = Record<(typeof CONTEXT_PARTS)[number], number>;

export const sumContextSizes = (sizes: ContextSizes) => CONTEXT_PARTS.reduce((sum, part) => sum + sizes[part], 0);
