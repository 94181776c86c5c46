import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { AppError } from "@/lib/core/errors";
import { PACKAGE_ROOT } from "../support/installation";
import type { DeploymentSettings } from "./configure";
import { LAUNCH_AGENTS, getPlistPath } from "./launchd";
import type { DeploymentLayout } from "./layout";

/** Maps each file's path to its content. */
export type RenderedFiles = Map<string, string>;

const escapeXml = (value: string) => value.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
const quoteForShell = (value: string) => `'${value.replaceAll("'", "'\\''")}'`;

/**
 * Returns the path of the node executable, using Homebrew's stable opt/ symlink, because each upgrade removes the
 * versioned Cellar directory.
 */
const getStableNodePath = () => process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");

export function renderConfigFiles(
  layout: DeploymentLayout,
  { config, ngrokToken }: DeploymentSettings,
  ngrokPath: string,
): RenderedFiles {
  const templateValues: Record<string, string> = {
    ...layout,
    ngrok: ngrokPath,
    ngrokToken,
    node: getStableNodePath(),
    publicUrl: config.publicOrigin,
    upstreamUrl: `http://127.0.0.1:${config.port}`,
  };
  const renderTemplate = (path: string, escapeValue: (value: string) => string): [string, string] => [
    path,
    readFileSync(join(PACKAGE_ROOT, "ops/templates", `${basename(path)}.template`), "utf8").replace(
      /{{(\w+)}}/g,
      (_, name: string) => {
        if (templateValues[name] === undefined)
          throw new Error(`The template for ${path} references the undefined variable ${name}.`);
        return escapeValue(templateValues[name]);
      },
    ),
  ];
  return new Map([
    ...LAUNCH_AGENTS.map((agent) => renderTemplate(getPlistPath(agent), escapeXml)),
    renderTemplate(layout.ngrokConfig, JSON.stringify),
    renderTemplate(layout.command, quoteForShell),
  ]);
}

export function writeConfigFiles(files: RenderedFiles): void {
  for (const [path, text] of files) {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o700 : 0o600 });
  }
}

/**
 * Validates temporary copies of `files` with `plutil` and `ngrok config check`, while the previous release is still
 * running.
 */
export function validateConfigFiles(files: RenderedFiles, ngrok: string): void {
  for (const [path, text] of files) {
    const isPlist = path.endsWith(".plist") && process.platform === "darwin";
    const [program, ...args] = isPlist
      ? ["plutil", "-lint"]
      : path.endsWith(".yml")
        ? [ngrok, "config", "check", "--config"]
        : [];
    if (!program) continue;
    const temporaryPath = join(PACKAGE_ROOT, basename(path));
    writeFileSync(temporaryPath, text);
    const { status, stdout, stderr } = spawnSync(program, [...args, temporaryPath], { encoding: "utf8" });
    rmSync(temporaryPath);
    if (status !== 0)
      throw new AppError(
        "INVALID_REQUEST",
        `${basename(program)} rejects ${basename(path)}. Update it, then deploy again.\n${stdout}${stderr}`,
      );
  }
}

/** Returns the deployment directory named in the installed app plist, or undefined if none is installed. */
export function findDeployedHome(): string | undefined {
  const plistXml = existsSync(getPlistPath("app")) ? readFileSync(getPlistPath("app"), "utf8") : "";
  return /WorkingDirectory<\/key>\s*<string>([^<]*)/
    .exec(plistXml)?.[1]
    ?.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)));
}
