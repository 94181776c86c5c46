import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import { ModelPreferenceStore } from "../catalog/model-preference-store";
import type { Database } from "../db/database";
import { ChangeFeed } from "../core/change-feed";
import { FileStore, UPLOADS_DIRECTORY } from "../files/file-store";
import { ProjectStore } from "../projects/project-store";
import { SettingsStore } from "../settings/settings-store";
import { EXPORT_FORMAT, ARCHIVE_ENTRY_NAMES } from "./export-format";
import { toExportedModelPreferences, toExportedProject, toExportedProjectFile } from "./export-mappers";
import { ExportReader, splitConversation } from "./export-reader";

const CHARACTERS_PER_CHUNK = 200_000;

function* serializeJsonArray(items: Iterable<unknown>): Generator<string> {
  let text = "[";
  let separator = "\n";
  for (const item of items) {
    text += separator + JSON.stringify(item);
    separator = ",\n";
    if (text.length < CHARACTERS_PER_CHUNK) continue;
    yield text;
    text = "";
  }
  yield `${text}\n]\n`;
}

/**
 * Writes a consistent snapshot of all data to `output` as a zip. Keeps a transaction open, so `db` must not be the
 * server's connection.
 */
export async function exportArchive(db: Database, dataDir: string, output: Writable): Promise<void> {
  db.$client.exec("begin");
  const reader = new ExportReader(db);
  const feed = new ChangeFeed();
  const zip = new ZipFile();
  const zipStream = Readable.from(zip.outputStream);
  const handleError = (error: Error) => zipStream.destroy(error);
  zip.on("error", handleError);
  const addEntry = (name: string, openStream: () => Readable, compressionLevel: number) =>
    zip.addReadStreamLazy(name, { compressionLevel }, (callback) =>
      callback(null, openStream().on("error", handleError)),
    );
  const addJsonEntry = (name: string, items: Iterable<unknown>) =>
    addEntry(name, () => Readable.from(serializeJsonArray(items), { objectMode: false }), 3);

  const fileStore = new FileStore(db, dataDir);
  const projectStore = new ProjectStore({ db, changeFeed: feed, files: fileStore });
  const projects = projectStore.list().map(({ id }) =>
    toExportedProject(
      projectStore.get(id),
      projectStore.loadFiles(id).map((file) => toExportedProjectFile(fileStore.getRow(file), file)),
    ),
  );

  function* generateConversations() {
    const fileIds = new Set(projects.flatMap(({ files }) => files.map(({ id }) => id)));
    for (const row of reader.listConversations()) {
      const conversation = reader.readConversation(row);
      for (const message of conversation.messages) for (const { id } of message.files) fileIds.add(id);
      yield* splitConversation(conversation);
    }
    for (const id of fileIds) {
      const path = join(dataDir, UPLOADS_DIRECTORY, id);
      if (existsSync(path)) addEntry(`files/${id}`, () => createReadStream(path), 0);
    }
    zip.end();
  }

  const preferences = {
    settings: new SettingsStore(db, feed).nonDefaultValues,
    marks: new ModelPreferenceStore(db, feed).list().map(toExportedModelPreferences),
  };
  zip.addBuffer(
    Buffer.from(JSON.stringify({ ...EXPORT_FORMAT, exportedAt: Date.now(), ...preferences }, null, 2)),
    ARCHIVE_ENTRY_NAMES.manifest,
  );
  const missingFileNames = fileStore.listMissingFileNames();
  if (missingFileNames.length > 0)
    zip.addBuffer(Buffer.from(missingFileNames.join("\n")), ARCHIVE_ENTRY_NAMES.missingFiles);
  addJsonEntry(ARCHIVE_ENTRY_NAMES.projects, projects);
  addJsonEntry(ARCHIVE_ENTRY_NAMES.ledger, reader.iterateLedger());
  addJsonEntry(ARCHIVE_ENTRY_NAMES.conversations, generateConversations());
  await pipeline(zipStream, output).finally(() => db.$client.exec("commit"));
}
