// A server loads code from dist/, .next/ and node_modules/ for as long as it runs, and a rebuild or reinstall deletes
// them. In a checkout it therefore runs from hard links to them, in .builds/PACKAGES/BUILD/.
import { hash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";

const BUILD_ENTRIES = ["bin", "dist", ".next", "drizzle", "public", "package.json"];
const SKIPPED_ENTRIES = [".next/cache", ".next/dev"];
/** Contains one empty file for each process that runs the build, named by its process id. */
const PROCESS_DIRECTORY = "processes";
const KEY_PATTERN = /^[\da-f]{12}$/;

/**
 * @param {string} sourceRoot
 * @param {string} targetRoot
 * @param {string} entry path of a file or directory, relative to both roots
 */
function linkEntry(sourceRoot, targetRoot, entry) {
  const [source, target] = [join(sourceRoot, entry), join(targetRoot, entry)];
  if (SKIPPED_ENTRIES.includes(entry)) return;
  if (fs.statSync(source).isDirectory()) {
    fs.mkdirSync(target, { recursive: true });
    for (const name of fs.readdirSync(source)) linkEntry(sourceRoot, targetRoot, join(entry, name));
    return;
  }
  try {
    fs.linkSync(source, target);
  } catch {
    // The file system does not support hard links, or `source` is on a different file system.
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
}

/**
 * Creates `directory` atomically with links to `listEntries()` of `root`. Returns false if it already existed.
 * @param {string} root
 * @param {string} directory
 * @param {() => string[]} listEntries
 */
function ensureDirectoryLinked(root, directory, listEntries) {
  if (fs.existsSync(directory)) return false;
  fs.mkdirSync(dirname(directory), { recursive: true });
  const stagingDirectory = fs.mkdtempSync(`${directory}-`);
  try {
    for (const entry of listEntries()) linkEntry(root, stagingDirectory, entry);
    fs.renameSync(stagingDirectory, directory);
  } catch (error) {
    // A concurrently starting server may have created `directory`.
    if (!fs.existsSync(directory)) throw error;
  } finally {
    fs.rmSync(stagingDirectory, { recursive: true, force: true });
  }
  return true;
}

/** @param {string} root */
function listRuntimePackages(root) {
  /** @type {{ packages: Record<string, { dev?: boolean }> }} */
  const { packages } = JSON.parse(fs.readFileSync(join(root, "package-lock.json"), "utf8"));
  return Object.entries(packages)
    .filter(([path, { dev }]) => !dev && path.lastIndexOf("node_modules/") === 0 && fs.existsSync(join(root, path)))
    .map(([path]) => path);
}

/** @param {string} processId */
function isProcessRunning(processId) {
  try {
    return process.kill(Number(processId), 0);
  } catch {
    return false;
  }
}

/** @param {string} directory */
const listKeyedDirectories = (directory) =>
  fs.readdirSync(directory).flatMap((name) => (KEY_PATTERN.test(name) ? join(directory, name) : []));

/** @param {string} buildsDirectory */
function removeUnusedBuilds(buildsDirectory) {
  const isInUse = (/** @type {string} */ buildDirectory) =>
    fs.globSync("*", { cwd: join(buildDirectory, PROCESS_DIRECTORY) }).some(isProcessRunning);
  for (const packageDirectory of listKeyedDirectories(buildsDirectory)) {
    const buildDirectories = listKeyedDirectories(packageDirectory);
    const unusedBuildDirectories = buildDirectories.filter((buildDirectory) => !isInUse(buildDirectory));
    for (const directory of unusedBuildDirectories.length === buildDirectories.length
      ? [packageDirectory]
      : unusedBuildDirectories)
      fs.rmSync(directory, { recursive: true, force: true });
  }
}

/**
 * Returns a directory with the current build of the checkout `root`, which stays intact until this process exits.
 * Returns `root` itself if it has no complete build.
 * @param {string} root
 */
export function pinBuild(root) {
  const stampFiles = ["node_modules", "dist", ".next"].map((directory) => join(root, directory, ".stamp"));
  if (!stampFiles.every(fs.existsSync)) return root;
  const [packageStamp = "", ...buildStamps] = [
    ...stampFiles,
    join(root, ".next/BUILD_ID"),
    join(root, "drizzle/meta/_journal.json"),
  ].map((file) => fs.readFileSync(file, "utf8"));
  const computeKey = (/** @type {string} */ text) => hash("sha256", text).slice(0, 12);

  const buildsDirectory = join(root, ".builds");
  const packageDirectory = join(buildsDirectory, computeKey(packageStamp));
  const buildDirectory = join(packageDirectory, computeKey(buildStamps.join()));
  ensureDirectoryLinked(root, packageDirectory, () => listRuntimePackages(root));
  const isNewBuild = ensureDirectoryLinked(root, buildDirectory, () => BUILD_ENTRIES);
  fs.mkdirSync(join(buildDirectory, PROCESS_DIRECTORY), { recursive: true });
  fs.writeFileSync(join(buildDirectory, PROCESS_DIRECTORY, String(process.pid)), "");
  if (isNewBuild) removeUnusedBuilds(buildsDirectory);
  return buildDirectory;
}
