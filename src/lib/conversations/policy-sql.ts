import { isPermitted, type ConversationOperation } from "@/protocol/conversation-policy";

/**
 * Returns an SQL condition that matches the rows of `conversations` on which `operation` is denied. The term must equal
 * that of the partial index `conversations_temporary`, or SQLite scans the table.
 */
export const buildDeniedSql = (operation: ConversationOperation) =>
  isPermitted(operation, { temporary: true }) ? "false" : `"temporary" = 1`;

/** Returns an SQL condition that matches the rows of `conversations` on which `operation` is permitted. */
export const buildPermittedSql = (operation: ConversationOperation) => `not (${buildDeniedSql(operation)})`;
