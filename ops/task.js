// Entry point of the npm scripts. Each task first runs the install and build steps whose outputs are missing or stale.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ensureBrowser } from "./browser.js";
import { ensurePrograms } from "./programs.js";
import {
  buildCacheDirectories,
  ensureAppBuilt,
  ensureCliBuilt,
  ensurePackagesInstalled,
  ROOT,
  runCommand,
  getToolPath,
} from "./build-steps.js";

const [taskName = "", ...args] = process.argv.slice(2);

/**
 * Runs the module `entryPath` in this process, so that it receives signals and terminal input directly.
 * @param {string} entryPath
 * @param {string[]} entryArgs
 */
async function runInProcess(entryPath, entryArgs) {
  process.argv.splice(2, Infinity, ...entryArgs);
  if (entryPath.endsWith(".ts"))
    (await import("tsx/esm/api")).register({ tsconfig: join(ROOT, "tests/tsconfig.json") });
  await import(pathToFileURL(join(ROOT, entryPath)).href);
}

/** @type {Record<string, () => Promise<void>>} */
const TASKS = {
  build: ensureAppBuilt,
  // npm runs "prepare" before packing, when installing from git, and after "npm ci". The build is skipped when
  // `npm_command` is "ci".
  async prepare() {
    if (process.env.npm_command !== "ci") await ensureAppBuilt();
  },
  async cli() {
    await (["serve", "run"].includes(args[0] ?? "") && !args.includes("--dev") ? ensureAppBuilt() : ensureCliBuilt());
    // npm changes to the checkout directory. Restores `INIT_CWD`, so that relative path arguments resolve against the
    // caller's directory.
    process.env.ENV_FILE ||= join(ROOT, ".env");
    process.chdir(process.env.INIT_CWD ?? ROOT);
    await runInProcess("bin/spchat.js", args);
  },
  async demo() {
    await ensureAppBuilt();
    await runInProcess("tests/demo.ts", args);
  },
  async test() {
    await ensureAppBuilt();
    await ensureBrowser();
    ensurePrograms(["nginx", "openssl", "shellcheck"]);
    runCommand(getToolPath("vitest"), ["run"]);
    runCommand(getToolPath("playwright"), ["test"]);
  },
  async package() {
    await ensureAppBuilt();
    await runInProcess("tests/package.ts", args);
  },
  async bench() {
    await ensureAppBuilt();
    await ensureBrowser();
    await runInProcess("tests/bench/main.ts", args);
  },
};

const runTask = TASKS[taskName];
if (!runTask) throw new Error(`Unknown task "${taskName}". Valid tasks: ${Object.keys(TASKS).join(", ")}.`);
if (taskName === "build") for (const directory of args) buildCacheDirectories.add(directory);
await ensurePackagesInstalled({
  justInstalled: taskName === "prepare" && ["ci", "install"].includes(process.env.npm_command ?? ""),
});
await runTask();
