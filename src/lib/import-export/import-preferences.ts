// Imports an archive's settings, model preferences and projects. Existing values take precedence over imported ones.
import { MAX_SAVED_LIST_ITEMS } from "@/protocol/workspace";
import { ModelPreferenceStore } from "../catalog/model-preference-store";
import type { Database } from "../db/database";
import { ChangeFeed } from "../core/change-feed";
import type { ProjectStore } from "../projects/project-store";
import { SettingsStore } from "../settings/settings-store";
import { manifestSchema, projectSchema } from "./export-format";
import type { FileImporter, ImportedFile } from "./file-importer";

/**
 * Merges the settings and model preferences in `manifest`. Returns an error message for each list that was truncated to
 * its size limit.
 */
export function importPreferences(db: Database, manifest: unknown): string[] {
  const { settings: importedSettings, marks: importedModelPreferences = [] } =
    manifestSchema.safeParse(manifest).data ?? {};
  if (!importedSettings) return [];
  const errorMessages: string[] = [];
  const mergeLists = <Item extends { id: string }>(
    listName: string,
    existingItems: Item[],
    importedItems: Item[] = [],
  ) => {
    const mergedItems = [
      ...existingItems,
      ...importedItems.filter((item) => !existingItems.some(({ id }) => id === item.id)),
    ];
    if (mergedItems.length > MAX_SAVED_LIST_ITEMS)
      errorMessages.push(
        `The list of ${listName} is full at ${MAX_SAVED_LIST_ITEMS}, with ${mergedItems.length - MAX_SAVED_LIST_ITEMS} left out. Remove some, and import again.`,
      );
    return mergedItems.slice(0, MAX_SAVED_LIST_ITEMS);
  };
  const feed = new ChangeFeed();
  db.transaction(() => {
    const settingsStore = new SettingsStore(db, feed);
    const { memory, presets, prompts, aliases } = settingsStore.current;
    const newAliases = importedSettings.aliases?.filter(
      ({ name }) => !aliases.some((existingAlias) => existingAlias.name === name),
    );
    settingsStore.update({
      ...importedSettings,
      ...settingsStore.nonDefaultValues,
      memory: mergeLists("memory notes", memory, importedSettings.memory),
      presets: mergeLists("presets", presets, importedSettings.presets),
      prompts: mergeLists("saved prompts", prompts, importedSettings.prompts),
      aliases: mergeLists("aliases", aliases, newAliases),
    });
    const modelPreferenceStore = new ModelPreferenceStore(db, feed);
    for (const { modelId, favorite, pinned, lastUsedAt } of importedModelPreferences)
      if (!modelPreferenceStore.get(modelId)) modelPreferenceStore.set(modelId, { favorite, pinned, lastUsedAt });
  });
  return errorMessages;
}

/** Imports the project `item` unless its id exists. Returns false if `item` does not match `projectSchema`. */
export async function importProject(
  projectStore: ProjectStore,
  fileImporter: FileImporter,
  item: unknown,
): Promise<boolean> {
  const project = projectSchema.safeParse(item).data;
  if (!project || projectStore.find(project.id)) return project !== undefined;
  const { id, name, modelId, instructions, createdAt, files: exportedFiles } = project;
  const files: ImportedFile[] = [];
  for (const file of exportedFiles) {
    const importedFile = await fileImporter.importFile(file, "user");
    if (importedFile) files.push(importedFile);
  }
  projectStore.create(id, name, createdAt);
  projectStore.update(id, { modelId, instructions, addFiles: files });
  return true;
}
