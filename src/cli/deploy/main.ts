// The second stage of ops/deploy.sh. Runs from the newly built release, and activates it.
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { lockDataDir } from "@/lib/db/database";
import { AppError } from "@/lib/core/errors";
import { PACKAGE_ROOT } from "../support/installation";
import { runProgram } from "../support/run-program";
import { configureDeployment } from "./configure";
import { getDeploymentLayout, type DeploymentLayout } from "./layout";
import { assertNgrokSupported } from "./ngrok";
import { validateConfigFiles, findDeployedHome, renderConfigFiles } from "./config-files";
import { findCurrentRelease, activateRelease } from "./activate-release";

function removeOldReleases({ releases }: DeploymentLayout, retainedPaths: (string | undefined)[]): void {
  for (const entry of readdirSync(releases, { withFileTypes: true })) {
    const path = realpathSync(join(releases, entry.name));
    // Release names start with a timestamp. A release newer than `PACKAGE_ROOT` is being built by a concurrent deploy.
    if (entry.isDirectory() && path < PACKAGE_ROOT && !retainedPaths.includes(path)) rmSync(path, { recursive: true });
  }
}

async function deployRelease({
  home,
  checkout,
  ngrok,
  domain,
}: {
  home: string;
  checkout: string;
  ngrok: string;
  domain?: string;
}): Promise<void> {
  const layout = getDeploymentLayout(home);
  const lock = lockDataDir(layout.releases);
  if (!lock) throw new AppError("CONFLICT", "Another deploy is running. Wait for it to end.");
  const existingHome = findDeployedHome();
  if (
    existingHome &&
    existsSync(getDeploymentLayout(existingHome).envFile) &&
    realpathSync(existingHome) !== realpathSync(home)
  )
    throw new AppError(
      "CONFLICT",
      `The app and its data are in ${existingHome}. Deploy there, or stop it and move that folder first.`,
    );
  assertNgrokSupported(ngrok);
  const settings = await configureDeployment(layout, checkout, domain || undefined);
  mkdirSync(layout.logs, { recursive: true });
  const renderedFiles = renderConfigFiles(layout, settings, ngrok);
  validateConfigFiles(renderedFiles, ngrok);

  // Ignores signals and output errors from here on: exiting on Ctrl-C or a dropped SSH connection would leave all
  // services stopped.
  for (const signal of ["SIGINT", "SIGHUP", "SIGTERM"]) process.on(signal, () => {});
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const previousRelease = findCurrentRelease(layout);
  await activateRelease(layout, settings, renderedFiles);
  removeOldReleases(layout, [previousRelease]);
  lock.release();
  console.log(`Deployed at ${settings.config.publicOrigin}\nTo check it from outside, run: ${layout.command} doctor`);
}

await runProgram(
  new Command("deploy")
    .requiredOption("--home <folder>")
    .requiredOption("--checkout <folder>")
    .requiredOption("--ngrok <program>")
    .option("--domain <name>")
    .action(deployRelease),
);
// Exits explicitly, because an open stdin would keep the event loop running.
process.exit(0);
