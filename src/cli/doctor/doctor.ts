import type { Config } from "@/lib/core/config";
import { toAppError } from "@/lib/core/errors";
import { loadCurrentConfig, getEnvFilePath } from "../support/installation";
import { sanitizeForTerminal } from "../support/terminal";
import { createFailure, createSkippedResult, type CheckResult } from "./check-result";
import {
  checkBackupAge,
  checkBackupVolume,
  checkConfiguration,
  checkDatabase,
  checkDiskSpace,
  checkRecordings,
  checkSleepSettings,
} from "./machine-checks";
import { checkApiKey, checkStream } from "./network-checks";

async function runCheck(name: string, check: () => CheckResult | Promise<CheckResult>): Promise<boolean> {
  const { level, text } = await Promise.resolve()
    .then(check)
    .catch((error: unknown) => createFailure(toAppError(error).message));
  console.log(`${level.padEnd(6)}${name.padEnd(15)}${sanitizeForTerminal(text)}`);
  if (level === "FAIL") process.exitCode = 1;
  return level !== "FAIL";
}

/**
 * Runs and prints every diagnostic check. Creates and migrates nothing, so it is safe on an installation in any state.
 */
export async function runDoctorCommand(): Promise<void> {
  let config: Config;
  try {
    config = loadCurrentConfig();
  } catch (error) {
    return void (await runCheck("Configuration", () =>
      createFailure(`${toAppError(error).message} Mend it in ${getEnvFilePath()}.`),
    ));
  }
  await runCheck("Configuration", () => checkConfiguration(config));
  await runCheck("Key", () => checkApiKey(config));
  const hasDatabase = await runCheck("Database", () => checkDatabase(config));
  await runCheck("Recordings", () => checkRecordings(config));
  await runCheck("Disk", () => checkDiskSpace(config));
  await runCheck("Sleep", checkSleepSettings);
  await runCheck("Backup", () => checkBackupAge(config));
  await runCheck("Backup volume", () => checkBackupVolume(config));
  await runCheck("Stream", () => (hasDatabase ? checkStream(config) : createSkippedResult("It needs the database.")));
}
