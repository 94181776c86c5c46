/** Whether each operation is permitted on a temporary conversation. All are permitted on any other conversation. */
const TEMPORARY_PERMISSIONS = {
  /** Show the conversation in conversation lists. */
  list: false,
  /** Add the conversation's title and messages to the search index. */
  index: false,
  /** Record the conversation's model requests for X-ray. */
  record: false,
  /** Store a derived, generated or user-entered title for the conversation. */
  title: false,
  fork: false,
  export: false,
  backUp: false,
  /** Store the conversation's messages or files in the browser's caches. */
  cache: false,
  /** Include the conversation's title and text in a push notification. */
  quoteInNotification: false,
  /** Retain the conversation and its uploads while idle, and allow restoring the conversation after deletion. */
  retain: false,
};

export type ConversationOperation = keyof typeof TEMPORARY_PERMISSIONS;

/** Returns whether `operation` is permitted on `conversation`, which may also be a draft or an upload for one. */
export const isPermitted = (operation: ConversationOperation, conversation: { temporary?: boolean } | undefined) =>
  !conversation?.temporary || TEMPORARY_PERMISSIONS[operation];
