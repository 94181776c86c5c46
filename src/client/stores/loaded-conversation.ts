import type { Conversation, Message } from "@/protocol/conversation";
import { isRunning } from "@/protocol/generation";

export interface LoadedConversation {
  /** Null for a conversation created in this tab, until the server has returned its metadata. */
  conversation: Conversation | null;
  /** Server revision of the loaded data. A fetched page with a lower revision is ignored. */
  revision: number;
  /** The active path, indexed by depth. Entries are undefined where pages have not been loaded. */
  path: (Message | undefined)[];
  leafId: string | null;
  /** Time at which the conversation was cached. Set only while the data comes from the offline cache. */
  cachedAt?: number;
}

/** Returns the ids of `message` and its siblings, oldest first. */
export const listSiblingIds = ({ id, siblingIds = [id] }: Message) => siblingIds;

export const isMessageRunning = (message: Message | undefined) =>
  message?.generation !== undefined && isRunning(message.generation.status);

/** Returns all answers of the comparison that `message` belongs to, or only `message` if there is no comparison. */
export const getComparedMessages = (message: Message | undefined): Message[] =>
  message ? (message.compared ?? [message]) : [];
export const listRunningAnswerIds = (message: Message | undefined) =>
  getComparedMessages(message)
    .filter(isMessageRunning)
    .map(({ id }) => id);
export const hasRunningAnswer = (message: Message | undefined) => getComparedMessages(message).some(isMessageRunning);
