import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { AppError } from "@/lib/core/errors";

const settingsSchema = z.looseObject({ env: z.looseObject({}).optional() });

/** Parses `value`, the argument of Claude Code's `--settings`: a JSON object or the path of a JSON file. */
function readSettings(value: string): z.infer<typeof settingsSchema> {
  try {
    return settingsSchema.parse(JSON.parse(value.trimStart().startsWith("{") ? value : readFileSync(value, "utf8")));
  } catch (cause) {
    throw new AppError("INVALID_REQUEST", "--settings must be a JSON object, or the path of a file with one.", {
      cause,
    });
  }
}

/**
 * Writes `env`, merged over `ownerSettings`, to a file in `privateDirectory` and returns its path. A file is used
 * because `env` contains the token, which other accounts could read from a command-line argument.
 */
export function writeClaudeSettings(
  privateDirectory: string,
  env: Record<string, string>,
  ownerSettings = "{}",
): string {
  const settings = readSettings(ownerSettings);
  const path = join(privateDirectory, "settings.json");
  writeFileSync(path, JSON.stringify({ ...settings, env: { ...settings.env, ...env } }), { mode: 0o600 });
  return path;
}
