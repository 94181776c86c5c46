import { existsSync } from "node:fs";

import { installFromDebian, getExecutableCandidates } from "./programs.js";
import { runCommand, getToolPath } from "./build-steps.js";

const BROWSER_EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MACOS_BROWSER_PATHS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

async function findBrowser() {
  const { chromium } = await import("@playwright/test");
  return [
    process.env.CHROMIUM ?? "",
    ...BROWSER_EXECUTABLE_NAMES.flatMap(getExecutableCandidates),
    ...MACOS_BROWSER_PATHS,
    chromium.executablePath(),
  ].find(existsSync);
}

/** Finds or installs Chromium, and sets the `CHROMIUM` environment variable to its path for child processes. */
export async function ensureBrowser() {
  if (!(await findBrowser())) {
    console.error("Installing Chromium.");
    installFromDebian("chromium");
    // Falls back to Playwright's download: Ubuntu also has /etc/debian_version, but no `chromium` package.
    if (!(await findBrowser()))
      runCommand(getToolPath("playwright"), ["install", "--no-shell", "chromium"], { quiet: true });
  }
  process.env.CHROMIUM = await findBrowser();
}
