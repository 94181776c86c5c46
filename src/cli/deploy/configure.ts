import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertStrongPassword } from "@/lib/auth/password-store";
import { assertBackupVolumeMounted } from "@/lib/backup/backup-volume";
import { completePendingRestore } from "@/lib/backup/pending-restore";
import { loadConfig, readEnvFile, VARIABLE_NAMES, type Config } from "@/lib/core/config";
import { DATABASE_FILE, readDatabase } from "@/lib/db/database";
import { readSchemaVersion } from "@/lib/db/migration";
import { isAppError, AppError } from "@/lib/core/errors";
import { promptForApiKey } from "../support/api-key-prompt";
import { updateEnvFile } from "../support/env-file";
import { promptForNewPassword } from "../commands/password";
import { promptForSecret } from "../support/terminal";
import type { DeploymentLayout } from "./layout";
import { assertNotFreeDomain } from "./ngrok";

const DEFAULT_DOMAIN = "chat.spboucher.ai";
const INHERITED_VARIABLE_NAMES = [...VARIABLE_NAMES, "NGROK_AUTHTOKEN"];

export interface DeploymentSettings {
  config: Config;
  ngrokToken: string;
  /** The initial password. Set only if the database has no password yet. */
  password?: string;
}

const createMissingInputError = (inputDescription: string) =>
  new AppError("INVALID_REQUEST", `The deploy needs ${inputDescription}. Nothing was started; run it again.`);

/**
 * Creates `envFile` from this process's environment and the checkout's `.env`, because launchd does not inherit the
 * shell's environment.
 */
function createEnvFile({ envFile, home }: DeploymentLayout, checkoutDirectory: string): void {
  const availableVariables = { ...readEnvFile(join(checkoutDirectory, ".env")), ...process.env };
  const inheritedVariables = Object.fromEntries(
    INHERITED_VARIABLE_NAMES.flatMap((name) =>
      availableVariables[name]?.trim() ? [[name, availableVariables[name]]] : [],
    ),
  );
  const variables = { DATA_DIR: join(home, "data"), ...inheritedVariables };
  const { dataDir, backupDir } = loadConfig(variables, envFile);
  updateEnvFile(envFile, {
    ...variables,
    DATA_DIR: dataDir,
    ...("BACKUP_DIR" in inheritedVariables && { BACKUP_DIR: backupDir }),
  });
}

function hasOwner({ dataDir }: Config): boolean {
  const databasePath = join(dataDir, DATABASE_FILE);
  return (
    readSchemaVersion(databasePath) > 0 &&
    readDatabase(databasePath, (client) => client.prepare("select 1 from owner").get()) !== undefined
  );
}

async function promptForStrongPassword(): Promise<string> {
  for (;;) {
    let password;
    try {
      await assertStrongPassword((password = await promptForNewPassword()));
      return password;
    } catch (error) {
      if (!isAppError(error)) throw error;
      if (password === "") throw createMissingInputError("a password");
      console.error(error.message);
    }
  }
}

/** Loads the deployment's configuration and prompts for missing secrets. Runs before any service is stopped. */
export async function configureDeployment(
  layout: DeploymentLayout,
  checkout: string,
  domain: string | undefined,
): Promise<DeploymentSettings> {
  const { envFile } = layout;
  if (!existsSync(envFile)) createEnvFile(layout, checkout);
  const savedVariables = readEnvFile(envFile);
  const publicUrl = domain
    ? `https://${domain}`
    : savedVariables.PUBLIC_URL?.startsWith("https:")
      ? savedVariables.PUBLIC_URL
      : `https://${DEFAULT_DOMAIN}`;
  const requestedVariables = { PUBLIC_URL: publicUrl, DATA_DIR: savedVariables.DATA_DIR ?? join(layout.home, "data") };
  const config = loadConfig(requestedVariables, envFile);
  assertNotFreeDomain(config.publicOrigin);

  // On a first deploy, writes `requestedVariables` to `envFile` immediately, so that they persist if the deploy is
  // interrupted. On an upgrade, `activateRelease` writes them.
  if (!existsSync(layout.current)) updateEnvFile(envFile, requestedVariables);

  await completePendingRestore(config.dataDir);
  assertBackupVolumeMounted(config);
  if (!config.apiKey && !(await promptForApiKey(config, envFile))) throw createMissingInputError("an OpenRouter key");
  const password = hasOwner(config) ? undefined : await promptForStrongPassword();
  const ngrokToken =
    savedVariables.NGROK_AUTHTOKEN ?? (await promptForSecret("ngrok authtoken (from dashboard.ngrok.com):")).trim();
  if (!/^\S+$/.test(ngrokToken)) throw createMissingInputError("ngrok's authtoken, by itself");
  if (!savedVariables.NGROK_AUTHTOKEN) updateEnvFile(envFile, { NGROK_AUTHTOKEN: ngrokToken });
  return { config: loadConfig(requestedVariables, envFile), ngrokToken, password };
}
