import { spawnSync } from "node:child_process";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "@/lib/core/errors";

export const LAUNCH_AGENTS = ["app", "ngrok", "backup"] as const;
type LaunchAgent = (typeof LAUNCH_AGENTS)[number];

// The 60 s stop timeout exceeds the launch agents' `ExitTimeOut`, after which launchd kills the process.
const STOP_TIMEOUT_MS = 60_000;
const MAX_START_ATTEMPTS = 5;

const getLabel = (agent: LaunchAgent) => `ai.spboucher.chat.${agent}`;
export const getPlistPath = (agent: LaunchAgent) => join(homedir(), "Library/LaunchAgents", `${getLabel(agent)}.plist`);

const getDomainTarget = () => `gui/${userInfo().uid}`;
const getServiceTarget = (agent: LaunchAgent) => `${getDomainTarget()}/${getLabel(agent)}`;
const runLaunchctl = (...args: string[]) => spawnSync("launchctl", args, { encoding: "utf8" });

export const isAgentLoaded = (agent: LaunchAgent) => runLaunchctl("print", getServiceTarget(agent)).status === 0;

export async function stopAgent(agent: LaunchAgent): Promise<void> {
  if (!isAgentLoaded(agent)) return;
  // `launchctl bootout` returns before the job is unloaded, so the loop polls `isAgentLoaded`.
  runLaunchctl("bootout", getServiceTarget(agent));
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; isAgentLoaded(agent); await sleep(200)) {
    if (Date.now() > deadline)
      throw new AppError(
        "TIMEOUT",
        `${getLabel(agent)} does not stop. Run "launchctl bootout ${getServiceTarget(agent)}".`,
      );
  }
}

export async function startAgent(agent: LaunchAgent): Promise<void> {
  runLaunchctl("enable", getServiceTarget(agent));
  // Retries, because `launchctl bootstrap` can fail for a label that was just unloaded.
  for (let attempt = 1; !isAgentLoaded(agent); attempt++) {
    const { status, stderr } = runLaunchctl("bootstrap", getDomainTarget(), getPlistPath(agent));
    if (status === 0) return;
    if (attempt === MAX_START_ATTEMPTS)
      throw new AppError(
        "UNKNOWN",
        `launchd refused ${getLabel(agent)} (${stderr.trim()}). Agents need you to be logged in at the Mac's screen.`,
      );
    await sleep(1000);
  }
}
