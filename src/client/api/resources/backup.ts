import type { BackupStatus } from "@/protocol/import-export";
import { defineJsonQuery, mutateResource } from "../query-client";

const BACKUPS_PATH = "/api/backups";
const BACKUP_TIMEOUT_MS = 30 * 60_000;

export const backupStatusQuery = defineJsonQuery<BackupStatus>("backup", BACKUPS_PATH);

export const createBackup = () =>
  mutateResource("backup", BACKUPS_PATH, { method: "POST", timeoutMs: BACKUP_TIMEOUT_MS });
