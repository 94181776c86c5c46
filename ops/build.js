import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "..");

/**
 * Bundles the CLI and the worker entry points into dist/. A bundle starts several times faster than the same code
 * loaded from node_modules.
 */
export async function bundleCli() {
  await rm(join(ROOT, "dist"), { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: {
      spchat: "src/cli/main.ts",
      deploy: "src/cli/deploy/main.ts",
      "converter-process": "src/lib/workers/converter-process.ts",
      "recording-worker": "src/lib/workers/recording-worker.ts",
      "checkpoint-worker": "src/lib/workers/checkpoint-worker.ts",
      "job-process": "src/lib/workers/job-process.ts",
    },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node26",
    // Prefers ES module entry points, because a dynamically imported CommonJS package loses its named exports.
    mainFields: ["module", "main"],
    external: ["next", "better-sqlite3", "@node-rs/argon2", "sharp"],
    // Defines `require`, `__dirname` and `__filename` for the CommonJS packages in the bundle.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;',
    },
    logLevel: "warning",
  });
}

// Brotli quality 8 for the diagram bundles. Maximum quality would add 30 seconds to each build, for files that are
// rarely requested.
const FAST_BROTLI_OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 8 } };

export async function precompressStaticFiles() {
  const staticDirectory = join(ROOT, ".next/static");
  const fileNames = (await readdir(staticDirectory, { recursive: true })).filter((name) =>
    /\.(js|css|svg)$/.test(name),
  );
  await Promise.all(
    fileNames.map(async (name) => {
      const path = join(staticDirectory, name);
      const bytes = await readFile(path);
      await writeFile(
        `${path}.br`,
        await promisify(brotliCompress)(bytes, name.startsWith("diagrams") ? FAST_BROTLI_OPTIONS : {}),
      );
      await writeFile(`${path}.gz`, await promisify(gzip)(bytes, { level: 9 }));
    }),
  );
}

// Matches the syntax grammars and KaTeX, which are 80% of the scripts. They are cached on first use instead of
// precached.
const LAZY_CHUNK_PATTERN = /scopeName|KaTeX parse error/;
const PRECACHED_FONT_PATTERN = /^media\/(inter|jetbrains-mono)-latin-wght-normal\./;

/** Bundles the service worker, with `PRECACHED_URLS` defined as the URLs that the app needs to start offline. */
export async function bundleServiceWorker() {
  const staticDirectory = join(ROOT, ".next/static");
  /** @type {{ polyfillFiles: string[] }} */
  const { polyfillFiles } = JSON.parse(await readFile(join(ROOT, ".next/build-manifest.json"), "utf8"));
  const precachedUrls = [];
  for (const name of await readdir(staticDirectory, { recursive: true })) {
    const isCode = /^chunks\/.*\.(js|css)$/.test(name) && !polyfillFiles.includes(`static/${name}`);
    if (
      isCode
        ? !LAZY_CHUNK_PATTERN.test(await readFile(join(staticDirectory, name), "utf8"))
        : PRECACHED_FONT_PATTERN.test(name)
    )
      precachedUrls.push(`/_next/static/${name}`);
  }
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/worker/service-worker.ts"],
    outfile: join(staticDirectory, "sw.js"),
    bundle: true,
    minify: true,
    target: "safari17",
    define: {
      "process.env.NODE_ENV": '"production"',
      BUILD_ID: JSON.stringify((await readFile(join(ROOT, ".next/BUILD_ID"), "utf8")).trim()),
      PRECACHED_URLS: JSON.stringify(precachedUrls),
    },
    logLevel: "warning",
  });
}

/** Bundles Mermaid separately from the app's scripts, so that it is loaded only when a diagram is rendered. */
export async function bundleDiagrams() {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/features/markdown/previews/draw.worker.ts"],
    outdir: ".next/static/diagrams",
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "safari17.4",
    logLevel: "warning",
  });
}
