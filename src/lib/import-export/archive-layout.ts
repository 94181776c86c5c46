// Locates the conversations, manifests and assets in each archive layout that ChatGPT and Claude exports have used.
import { json } from "node:stream/consumers";
import { z } from "zod";
import { createUnsupportedImportError, type ImportArchive, type ArchiveEntry } from "./import-archive";

const MAX_MANIFEST_BYTES = 20_000_000;

export const findEntryByName = (entries: ArchiveEntry[], name: string) =>
  entries.find((entry) => entry.name.toLowerCase() === name.toLowerCase());

export async function readManifest(entry: ArchiveEntry | undefined): Promise<unknown> {
  return entry && entry.sizeBytes <= MAX_MANIFEST_BYTES ? json(await entry.open()).catch(() => undefined) : undefined;
}

export function listConversationEntries({ entries, isSingleFile }: ImportArchive): ArchiveEntry[] {
  if (isSingleFile) return entries;
  const shards = entries.filter(({ name }) => /^conversations[-_ (\d)]*(copy)?\.json$/i.test(name));
  if (shards.length > 0) return shards.sort((a, b) => a.name.localeCompare(b.name));
  const [firstEntry, ...remainingEntries] = entries.filter(({ name }) => !name.startsWith("."));
  if (firstEntry && remainingEntries.length === 0 && /\.json$/i.test(firstEntry.name)) return [firstEntry];

  const findMatchingEntry = (pattern: RegExp) => entries.find(({ name }) => pattern.test(name));
  const nestedZip = findMatchingEntry(/conversations.*\.zip$/i) ?? findMatchingEntry(/\.zip$/i);
  if (nestedZip) throw createUnsupportedImportError(`That holds other zips. Unzip it, and import ${nestedZip.name}.`);
  if (findMatchingEntry(/^chat\.db$/))
    throw createUnsupportedImportError('That is a backup, not an export. It goes in with "spchat restore".');
  if (findMatchingEntry(/^\[Content_Types]\.xml$/))
    throw createUnsupportedImportError("That is an Office document, not an export.");
  if (findMatchingEntry(/^(users|memories|projects|login_history|[\da-f-]{36})\.json$/i))
    throw createUnsupportedImportError(
      "That part of a Claude export holds no conversations. Import conversations-000.zip.",
    );
  throw createUnsupportedImportError(
    "That has no conversations.json in it, so it is not an export from ChatGPT, Claude or this app.",
  );
}

const shardListSchema = z.object({
  logical_files: z.object({ "conversations.json": z.object({ files: z.array(z.string()) }) }),
});

/** Returns the names of the shards that ChatGPT's manifest lists but `entries` does not contain. */
export async function listMissingShards(entries: ArchiveEntry[]): Promise<string[]> {
  const manifest = shardListSchema.safeParse(await readManifest(findEntryByName(entries, "export_manifest.json"))).data;
  const shardPaths = manifest?.logical_files["conversations.json"].files ?? [];
  return shardPaths.filter((name) => !findEntryByName(entries, name.replace(/^.*\//, "")));
}

const getAssetKey = (name: string) => /^(file[-_][a-z\d]+|[\da-f]{64})/i.exec(name)?.[0].toLowerCase();

/**
 * Returns a function that maps an asset id to its archive entry and original file name. In every layout, the entry's
 * name starts with the asset id.
 */
export async function createAssetFinder(entries: ArchiveEntry[]) {
  const entriesByKey = new Map(entries.map((entry) => [getAssetKey(entry.name), entry]));
  const originalNames = z
    .record(z.string(), z.string())
    .safeParse(await readManifest(findEntryByName(entries, "conversation_asset_file_names.json"))).data;
  return (id: string): { entry: ArchiveEntry; originalName?: string } | undefined => {
    const entry = entriesByKey.get(getAssetKey(id) ?? "");
    return entry && { entry, originalName: originalNames?.[entry.name] };
  };
}

export type AssetFinder = Awaited<ReturnType<typeof createAssetFinder>>;
