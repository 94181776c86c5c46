#!/usr/bin/env node
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const packageRoot = dirname(import.meta.dirname);
// Only a checkout needs `pinBuild`: an installed package or a deployed release is never rebuilt in place.
const isCheckout =
  existsSync(join(packageRoot, "ops/pinned-build.js")) && basename(dirname(packageRoot)) !== "releases";
const isServer = process.argv[2] === "serve" && !process.argv.includes("--dev");
const buildRoot = isCheckout && isServer ? (await import("../ops/pinned-build.js")).pinBuild(packageRoot) : packageRoot;
await import(pathToFileURL(join(buildRoot, "dist/spchat.js")).href);
