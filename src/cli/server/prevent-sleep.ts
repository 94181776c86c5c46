import { spawn } from "node:child_process";
import type { AppLogger } from "@/lib/core/logger";

/** Prevents macOS from sleeping until this process exits or is killed. */
export function preventSystemSleep(log: AppLogger): void {
  spawn("caffeinate", ["-i", "-s", "-w", String(process.pid)], { stdio: "ignore" })
    .on("error", (error) => log.warn({ error }, "failed to start caffeinate to prevent system sleep"))
    .unref();
}
