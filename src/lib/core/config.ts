import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { parse as parseEnvFile } from "dotenv";
import { z } from "zod";
import { AppError } from "./errors";

export interface Config {
  apiKey: string | undefined;
  openRouterUrl: string;
  ollamaUrl: string | undefined;
  dataDir: string;
  backupDir: string;
  port: number;
  /** The origin that browsers use. Never derived from a request, because the client controls the Host header. */
  publicOrigin: string;
  defaultModelId: string | undefined;
  /** True under `npm run demo`. The page then shows that responses are simulated. */
  simulated: boolean;
}

const createHttpUrlSchema = (exampleUrl: string) =>
  z.url({ protocol: /^https?$/, abort: true, error: `must be a full address, such as ${exampleUrl}` });

export const apiKeySchema = z.string().regex(/^[\x21-\x7e]+$/, "must be the key alone, without spaces or accents");

const environmentSchema = z.object({
  OPENROUTER_API_KEY: apiKeySchema.optional(),
  OPENROUTER_BASE_URL: createHttpUrlSchema("https://openrouter.ai/api/v1").default("https://openrouter.ai/api/v1"),
  OLLAMA_URL: createHttpUrlSchema("http://127.0.0.1:11434").optional(),
  DATA_DIR: z.string().default("~/apps/chat.spboucher.ai/data"),
  BACKUP_DIR: z.string().optional(),
  PORT: z
    .string()
    .refine((port) => /^\d+$/.test(port) && +port >= 1 && +port <= 65535, "must be a number from 1 to 65535")
    .default("3000"),
  PUBLIC_URL: createHttpUrlSchema("https://chat.spboucher.ai")
    .refine((url) => new URL(url).pathname === "/", "must have no path: the app is served from the root")
    .optional(),
  DEFAULT_MODEL: z.string().optional(),
  SPCHAT_SIMULATED: z.string().optional(),
});

/** Names of the user-configurable environment variables. */
export const VARIABLE_NAMES = Object.keys(environmentSchema.shape).filter((name) => name !== "SPCHAT_SIMULATED");

type EnvironmentVariables = Record<string, string | undefined>;

/** Trims the values of `source` and omits the blank ones, so that an empty line from `.env.example` counts as unset. */
function omitBlankValues(source: EnvironmentVariables): EnvironmentVariables {
  return Object.fromEntries(
    Object.entries(source).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
}

const resolveAbsolutePath = (path: string, baseDirectory = "") =>
  resolve(
    baseDirectory,
    path.replace(/^(~|\$HOME)(?=\/|$)/, () => homedir()),
  );

export function readEnvFile(envFile: string): EnvironmentVariables {
  if (!existsSync(envFile)) return {};
  const text = new TextDecoder().decode(readFileSync(envFile));
  // A UTF-16 or RTF file decoded as UTF-8 defines no variables, so the app would start with the wrong data directory.
  if (/\0|^\{\\rtf/.test(text)) throw new AppError("INVALID_REQUEST", `${envFile} must be saved as plain UTF-8 text.`);
  const fileVariables = omitBlankValues(parseEnvFile(text));
  // Relative paths are resolved against the directory of `envFile`, not the working directory.
  for (const name of ["DATA_DIR", "BACKUP_DIR"])
    if (fileVariables[name]) fileVariables[name] = resolveAbsolutePath(fileVariables[name], dirname(envFile));
  return fileVariables;
}

export function loadConfig(environment: EnvironmentVariables, envFile: string): Config {
  const { data, error } = environmentSchema.safeParse({ ...readEnvFile(envFile), ...omitBlankValues(environment) });
  if (error) {
    const errorMessages = error.issues.map(({ path, message }) => `${path.join("")} ${message}`);
    throw new AppError("INVALID_REQUEST", `${errorMessages.join("; ")}.`);
  }
  return {
    apiKey: data.OPENROUTER_API_KEY,
    openRouterUrl: data.OPENROUTER_BASE_URL.replace(/\/+$/, ""),
    ollamaUrl: data.OLLAMA_URL?.replace(/(\/v1|\/api)?\/*$/, ""),
    dataDir: resolveAbsolutePath(data.DATA_DIR),
    backupDir: resolveAbsolutePath(data.BACKUP_DIR ?? `${data.DATA_DIR}/../backups`),
    port: Number(data.PORT),
    publicOrigin: new URL(data.PUBLIC_URL ?? `http://localhost:${data.PORT}`).origin,
    defaultModelId: data.DEFAULT_MODEL,
    simulated: data.SPCHAT_SIMULATED !== undefined,
  };
}

export type DataDirectories = Pick<Config, "dataDir" | "backupDir">;
