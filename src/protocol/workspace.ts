import type { PendingApproval } from "./agents";
import type { ConversationOptions } from "./context";
import type { Conversation } from "./conversation";
import type { ImportState } from "./import-export";
import type { CatalogSyncStatus, ModelDefinition, ModelPreferences } from "./models";
import type { ProjectSummary } from "./projects";
import type { Budget } from "./usage";

export interface Preset {
  id: string;
  name: string;
  modelId: string;
  options: ConversationOptions;
}

export interface SavedPrompt {
  id: string;
  name: string;
  text: string;
}

export interface Alias {
  id: string;
  name: string;
  modelId: string;
}

export interface Settings {
  defaultModelId: string | null;
  /** The system prompt included in every request. */
  instructions: string;
  memory: { id: string; text: string }[];
  presets: Preset[];
  prompts: SavedPrompt[];
  aliases: Alias[];
  /** Maximum tokens of older history to send, regardless of the context window. Files are not counted. */
  historyCapTokens: number;
  /**
   * Maximum tokens of files to send. Files of the prompt, the last exchange and pinned messages are never excluded by
   * this limit.
   */
  fileCapTokens: number;
  autoTitles: boolean;
  autoSummaries: boolean;
  /** The model that generates titles and summaries. If null, the conversation's model is used. */
  helperModelId: string | null;
  dailyCapUsd: number | null;
  monthlyCapUsd: number | null;
  /** Time zone of the daily and monthly budget periods. If null, the server's time zone is used. */
  timeZone: string | null;
}

/** The state that a page needs before it loads the catalog or any conversation. */
export interface Workspace {
  settings: Settings;
  marks: ModelPreferences[];
  projects: ProjectSummary[];
  /** The model initially selected for a new conversation. */
  startingModelId: string | null;
  /** Definitions of the starting, auxiliary, pinned, favorite and recent models, and those of projects and presets. */
  models: ModelDefinition[];
  catalog: CatalogSyncStatus;
  budget: Budget;
  holds: PendingApproval[];
  /** Id of the server's build, which an open page compares with its own to detect an update. */
  build: string;
  /** Time at which the server built this snapshot. A page can also be loaded from the offline cache. */
  describedAt: number;
  keyMissing: boolean;
  simulated: boolean;
}

/** An event that `GET /api/events` sends to every visible tab. */
export type ChangeEvent =
  | { type: "connected" }
  /** Another process, such as an import, wrote to the database. */
  | { type: "anything.changed" }
  | { type: "import.changed"; state: ImportState }
  | { type: "workspace.changed" }
  | { type: "recordings.changed" }
  | { type: "spend.changed"; budget: Budget }
  /** `depth` is set if only one answer changed, so that a tab needs to fetch only that exchange. */
  | { type: "conversation.changed"; conversation: Conversation; depth?: number }
  | { type: "conversation.removed"; conversationId: string };

export const MAX_INSTRUCTION_CHARACTERS = 20_000;
export const MAX_NOTE_CHARACTERS = 4000;
/** Maximum length of each list in `SAVED_LISTS`. */
export const MAX_SAVED_LIST_ITEMS = 100;

export const SAVED_LISTS = ["memory", "presets", "prompts", "aliases"] as const;
export type SavedList = (typeof SAVED_LISTS)[number];

/**
 * Returns a copy of `items` in which `item` replaces the element with `id`, or is appended if there is none. If `item`
 * is undefined, the element is removed.
 */
export function replaceItemById<Item extends { id: string }>(
  items: Item[],
  id: string,
  item: Item | undefined,
): Item[] {
  const index = items.findIndex((existingItem) => existingItem.id === id);
  return items.toSpliced(index < 0 ? items.length : index, 1, ...(item ? [item] : []));
}

/** Number of models suggested in an empty conversation: favorites first, then the most recently used. */
export const MAX_SUGGESTED_MODELS = 5;
