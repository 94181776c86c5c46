import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { parse } from "dotenv";
import { AppError } from "@/lib/core/errors";

function formatEnvLine(name: string, value: string): string {
  const line = [/^[\w./:@+-]*$/.test(value) ? "" : "'", "`", '"']
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((candidateLine) => !candidateLine.includes("\n") && parse(candidateLine)[name] === value);
  if (line) return line;
  throw new AppError(
    "INVALID_REQUEST",
    `${name} cannot be written to a .env file. Use a value with fewer kinds of quotes, on one line.`,
  );
}

/** Sets `variables` in the .env file at `path`, atomically. Other lines and comments are preserved. */
export function updateEnvFile(path: string, variables: Record<string, string>): void {
  const isReplaced = (line: string) => (/^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1] ?? "") in variables;
  const preservedLines = existsSync(path)
    ? readFileSync(path, "utf8")
        .trimEnd()
        .split("\n")
        .filter((line) => !isReplaced(line))
    : [];
  const newLines = Object.entries(variables).map(([name, value]) => formatEnvLine(name, value));
  const targetPath = existsSync(path) ? realpathSync(path) : path;
  writeFileSync(`${targetPath}.next`, `${[...preservedLines, ...newLines].join("\n")}\n`, { mode: 0o600, flush: true });
  renameSync(`${targetPath}.next`, targetPath);
}
