import { rmSync } from "node:fs";
import { join } from "node:path";
import { hasRecordings, openRecordings, RECORDINGS_FILE } from "./recordings-file";

/**
 * Masks the recordings copied to `backupDirectory`, for a backup taken before the server has scanned them all.
 * Returns false, and deletes the copy, if that fails: recordings must not block a backup.
 */
export async function maskCopiedRecordings(backupDirectory: string): Promise<boolean> {
  if (!hasRecordings(backupDirectory)) return true;
  try {
    // Imported lazily, so that server startup does not load the secretlint rules.
    const { CredentialMasker } = await import("./credential-masker");
    const { UnscannedTurnMasker } = await import("./unscanned-turn-masker");
    using resources = new DisposableStack();
    const db = resources.adopt(openRecordings(backupDirectory), (client) => client.close());
    // No API key is passed, because every release masks the OpenRouter key before storing a turn.
    await new UnscannedTurnMasker(db, new CredentialMasker("")).maskBatch(Infinity);
    db.pragma("journal_mode = DELETE");
    return true;
  } catch {
    // The error is ignored: the caller reports `RECORDINGS_FILE` as missing, and `spchat doctor` reports the cause.
    rmSync(join(backupDirectory, RECORDINGS_FILE), { force: true });
    return false;
  }
}
