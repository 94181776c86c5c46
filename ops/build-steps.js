// Plain JavaScript without package imports, because this module runs before dependencies are installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");

/**
 * Runs `program` in `ROOT`, and exits this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ quiet?: boolean }} options `quiet` redirects its stdout to stderr, which keeps the CLI command's stdout
 * clean.
 */
export function runCommand(program, args, { quiet = false } = {}) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
  const { status } = spawnSync(program, args, { cwd: ROOT, env, stdio: ["ignore", quiet ? 2 : 1, 2] });
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(" ")}`);
  process.exit(status ?? 1);
}

/** @param {string} name */
export const getToolPath = (name) => join(ROOT, "node_modules/.bin", name);

/** @param {string[]} paths */
function computeFingerprint(paths) {
  const hash = createHash("sha256");
  for (const path of paths.map((name) => join(ROOT, name))) {
    const relativePaths = statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: "utf8" }).sort()
      : [""];
    for (const name of relativePaths)
      if (statSync(join(path, name)).isFile()) hash.update(name).update(readFileSync(join(path, name)));
  }
  return hash.digest("hex");
}

/** Project roots whose node_modules and build outputs are reused when their stamps match. */
export const buildCacheDirectories = new Set([ROOT]);

/**
 * Produces `outputDirectory` unless its stamp file equals `stamp`. Copies it from `buildCacheDirectories` if one has a
 * matching stamp.
 * @param {string} outputDirectory contains its stamp file, so deleting it forces a rebuild
 * @param {string} stamp
 * @param {() => void | Promise<void>} buildOutput
 */
async function ensureOutputCurrent(outputDirectory, stamp, buildOutput) {
  const getStampPath = (/** @type {string} */ root) => join(root, outputDirectory, ".stamp");
  const cacheRoot = [...buildCacheDirectories].find(
    (root) => existsSync(getStampPath(root)) && readFileSync(getStampPath(root), "utf8") === stamp,
  );
  if (cacheRoot === ROOT) return;
  rmSync(getStampPath(ROOT), { force: true });
  if (cacheRoot) {
    const sourceDirectory = realpathSync(join(cacheRoot, outputDirectory));
    const entryNames = readdirSync(sourceDirectory).filter((name) => ![".stamp", "cache", "dev"].includes(name));
    mkdirSync(join(ROOT, outputDirectory), { recursive: true });
    // `cp` is several times faster than `fs.cpSync`, and `-c` clones the files on macOS.
    runCommand("cp", [
      process.platform === "darwin" ? "-cRP" : "-RP",
      ...entryNames.map((name) => join(sourceDirectory, name)),
      join(ROOT, outputDirectory),
    ]);
  } else {
    await buildOutput();
  }
  writeFileSync(getStampPath(ROOT), stamp);
}

/**
 * @param {{ justInstalled?: boolean }} options `justInstalled` is true when npm calls this after installing the
 * packages itself.
 */
export async function ensurePackagesInstalled({ justInstalled = false } = {}) {
  if (parseInt(process.versions.node) < 26) {
    console.error(`This app needs Node 26 or later, and this is ${process.versions.node}.`);
    process.exit(1);
  }
  const stamp = `${computeFingerprint(["package-lock.json"])} ${process.arch}`;
  await ensureOutputCurrent("node_modules", stamp, () => {
    if (justInstalled && existsSync(getToolPath("esbuild"))) return;
    console.error("Installing packages. The first time takes a few minutes.");
    // `--global=false` overrides the setting inherited from a parent "npm install --global".
    runCommand("npm", ["ci", "--include=dev", "--global=false", "--no-audit"], { quiet: true });
  });
}

export async function ensureCliBuilt() {
  await ensureOutputCurrent("dist", computeFingerprint(["src", "ops/build.js", "package-lock.json"]), async () => {
    await (await import("./build.js")).bundleCli();
  });
}

export async function ensureAppBuilt() {
  await ensureCliBuilt();
  const sourcePaths = ["app", "src", "public", "ops/build.js", "next.config.ts", "tsconfig.json", "package-lock.json"];
  await ensureOutputCurrent(".next", computeFingerprint(sourcePaths), async () => {
    console.error("Building the app.");
    runCommand(getToolPath("next"), ["build"], { quiet: true });
    const { bundleDiagrams, bundleServiceWorker, precompressStaticFiles } = await import("./build.js");
    await bundleDiagrams();
    await bundleServiceWorker();
    await precompressStaticFiles();
  });
}
