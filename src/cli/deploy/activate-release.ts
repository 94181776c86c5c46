import { existsSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { AuthService } from "@/lib/auth/auth-service";
import { restoreBackup } from "@/lib/backup/restore";
import { createBackup } from "@/lib/backup/create-backup";
import { DATABASE_FILE, acquireExclusiveLock, openDatabase } from "@/lib/db/database";
import { applyMigrations, needsMigration, readSchemaVersion } from "@/lib/db/migration";
import { AppError } from "@/lib/core/errors";
import { updateEnvFile } from "../support/env-file";
import { MIGRATIONS_DIRECTORY, PACKAGE_ROOT } from "../support/installation";
import { printError } from "../support/run-program";
import type { DeploymentSettings } from "./configure";
import { checkHealth, checkHealthOnPrivatePort, checkTunnel, probePort } from "./health";
import { LAUNCH_AGENTS, isAgentLoaded, startAgent, stopAgent } from "./launchd";
import type { DeploymentLayout } from "./layout";
import { writeConfigFiles, type RenderedFiles } from "./config-files";

export const findCurrentRelease = ({ current }: DeploymentLayout) =>
  existsSync(current) ? realpathSync(current) : undefined;

function setCurrentRelease({ current }: DeploymentLayout, release: string | undefined): void {
  rmSync(release ? `${current}.next` : current, { force: true });
  if (!release) return;
  symlinkSync(release, `${current}.next`);
  renameSync(`${current}.next`, current);
}

/** Stops all launch agents. Stops the app first, so that running generations finish while the tunnel is still up. */
async function stopAllAgents(): Promise<void> {
  for (const agent of LAUNCH_AGENTS) await stopAgent(agent);
}

async function backUpAndMigrate(
  { config, password }: DeploymentSettings,
  onBackup: (path: string) => void,
): Promise<void> {
  const { dataDir } = config;
  const databasePath = join(dataDir, DATABASE_FILE);
  const lock = acquireExclusiveLock(dataDir, "launchd did not start it. Stop it, then deploy again.");
  try {
    const mustMigrate = needsMigration(databasePath, MIGRATIONS_DIRECTORY);
    if (existsSync(databasePath)) onBackup((await createBackup(config, mustMigrate ? "upgrade" : "routine")).path);
    if (mustMigrate) applyMigrations(dataDir, MIGRATIONS_DIRECTORY);
    if (password === undefined) return;
    const db = openDatabase(dataDir);
    await new AuthService(db).resetPassword(password).finally(() => db.$client.close());
  } finally {
    lock.release();
  }
}

/**
 * Restores `backupPath` after a failed deploy. A restore failure, such as on a full disk, throws only if the database
 * was migrated.
 */
async function rollBackData(backupPath: string, { config: { dataDir } }: DeploymentSettings): Promise<void> {
  try {
    const { replacedDataDirectory } = await restoreBackup(backupPath, dataDir, MIGRATIONS_DIRECTORY);
    console.log(
      `The backup is restored. What the new release made of the data is in ${replacedDataDirectory}, and can be deleted.`,
    );
  } catch (error) {
    printError(error);
    if (readSchemaVersion(join(dataDir, DATABASE_FILE)) === readSchemaVersion(join(backupPath, DATABASE_FILE))) return;
    throw new AppError(
      "UNKNOWN",
      `Nothing is running. Once that is mended, run "spchat restore ${backupPath}" and log in again.`,
      { cause: error },
    );
  }
}

/**
 * Stops the services, backs up and migrates the data, and starts this release. Rolls back on failure. The tunnel is
 * down from the backup until the health checks pass, so a rollback loses no user data.
 */
export async function activateRelease(
  layout: DeploymentLayout,
  settings: DeploymentSettings,
  files: RenderedFiles,
): Promise<void> {
  const { config } = settings;
  const previousRelease = findCurrentRelease(layout);
  const previouslyLoadedAgents = LAUNCH_AGENTS.filter(isAgentLoaded);
  const previousFiles = new Map(
    [...files.keys(), layout.envFile].filter(existsSync).map((path) => [path, readFileSync(path, "utf8")]),
  );
  let backupPath: string | undefined;
  try {
    if (previouslyLoadedAgents.length > 0) console.log("Stopping, once the answers in progress have ended.");
    await stopAllAgents();
    await probePort(config.port);
    updateEnvFile(layout.envFile, { PUBLIC_URL: config.publicOrigin, DATA_DIR: config.dataDir });
    await backUpAndMigrate(settings, (path) => console.log(`Backed up to ${(backupPath = path)}`));
    console.log("Checking the new release on a private port.");
    await checkHealthOnPrivatePort(config, layout);
    setCurrentRelease(layout, PACKAGE_ROOT);
    writeConfigFiles(files);
    await startAgent("app");
    await checkHealth(config, config.port);
  } catch (error) {
    printError(error);
    await stopAllAgents();
    setCurrentRelease(layout, previousRelease);
    for (const path of files.keys()) rmSync(path, { force: true });
    writeConfigFiles(previousFiles);
    if (backupPath) await rollBackData(backupPath, settings);
    for (const agent of previouslyLoadedAgents) await startAgent(agent);
    const outcomeMessage = previouslyLoadedAgents.includes("app")
      ? "The previous release is running again, with its data as it was."
      : "Nothing is running.";
    throw new AppError("UNKNOWN", `The deploy failed. ${outcomeMessage}`);
  }
  await checkTunnel(layout, () => startAgent("ngrok")).finally(() => startAgent("backup"));
  if (!backupPath) await createBackup(config, "routine");
}
