import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { z } from "zod";
import { replaceItemById, type SavedList, type Settings } from "@/protocol/workspace";
import type { Database } from "../db/database";
import type { ChangeFeed } from "../core/change-feed";
import { parseInput } from "../core/validation";
import { settingsSchema } from "./schema";
import { settings } from "./tables";

const DEFAULT_SETTINGS: Settings = {
  defaultModelId: null,
  instructions: "",
  memory: [],
  presets: [],
  prompts: [],
  aliases: [],
  historyCapTokens: 64_000,
  fileCapTokens: 200_000,
  autoTitles: true,
  autoSummaries: true,
  helperModelId: null,
  dailyCapUsd: null,
  monthlyCapUsd: null,
  timeZone: null,
};

export class SettingsStore {
  private values: Settings;

  constructor(
    private readonly db: Database,
    private readonly changeFeed: ChangeFeed,
  ) {
    this.values = this.readSettings();
  }

  /** Reads the settings from the database again. Call it after another process has written them. */
  reload(): void {
    this.values = this.readSettings();
  }

  /** The settings whose values differ from `DEFAULT_SETTINGS`. */
  get nonDefaultValues(): Partial<Settings> {
    const isNonDefault = ([name, value]: [string, unknown]) =>
      !isDeepStrictEqual(value, Reflect.get(DEFAULT_SETTINGS, name));
    return Object.fromEntries(Object.entries(this.values).filter(isNonDefault));
  }

  get current(): Settings {
    return this.values;
  }

  update(changes: Partial<Settings>): void {
    const rows = Object.entries(changes).map(([name, value]) => ({ name, value }));
    if (rows.length === 0) return;
    this.db
      .insert(settings)
      .values(rows)
      .onConflictDoUpdate({ target: settings.name, set: { value: sql`excluded.value` } })
      .run();
    this.values = { ...this.values, ...changes };
    this.changeFeed.publish(() => ({ type: "workspace.changed" }));
  }

  /**
   * Validates and stores the item `id` of `list`, or removes it if `item` is undefined. The other items are kept, so
   * that a device with a stale copy of the list does not overwrite other changes.
   */
  updateListItem(list: SavedList, id: string, item: object | undefined): void {
    const items = replaceItemById<{ id: string }>(this.values[list], id, item && { ...item, id });
    this.update(parseInput(settingsSchema.partial(), { [list]: items }));
  }

  private readSettings(): Settings {
    const rows = this.db.select().from(settings).all();
    return z
      .object(settingsSchema.shape)
      .parse({ ...DEFAULT_SETTINGS, ...Object.fromEntries(rows.map(({ name, value }) => [name, value])) });
  }
}
