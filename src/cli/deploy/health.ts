import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "@/lib/core/config";
import { AppError } from "@/lib/core/errors";
import type { ConversationList } from "@/protocol/conversation";
import { ROUTES } from "@/protocol/routes";
import { PACKAGE_ROOT } from "../support/installation";
import { withOwnerSession } from "../support/owner-session";
import type { DeploymentLayout } from "./layout";

const START_TIMEOUT_MS = 60_000;
const TUNNEL_START_DELAY_MS = 3000;

const createHealthCheckError = (reason: string) =>
  new AppError("UNKNOWN", `The new release failed its health check: ${reason}`);

/**
 * Waits for the server on `port` to start, then requests the home page, its script and the initial API routes as the
 * owner. Throws unless all return 200.
 */
export function checkHealth(config: Config, port: number, hasExited = () => false): Promise<void> {
  return withOwnerSession(config, async (fetchAsOwner) => {
    const origin = `http://127.0.0.1:${port}`;
    for (
      const deadline = Date.now() + START_TIMEOUT_MS;
      !(await fetchAsOwner(`${origin}/robots.txt`).catch(() => null));
      await sleep(100)
    ) {
      if (hasExited() || Date.now() > deadline)
        throw createHealthCheckError(`it did not start on port ${port}. See logs/app.log.`);
    }
    const fetchText = async (path: string) => {
      const response = await fetchAsOwner(origin + path).catch(() => undefined);
      if (response?.status !== 200) throw createHealthCheckError(`${path} answered ${response?.status ?? "nothing"}.`);
      return response.text();
    };
    const scriptPath = /\/_next\/static\/[\w/.~-]+\.js/.exec(await fetchText(ROUTES.home.build()))?.[0];
    if (!scriptPath) throw createHealthCheckError("its page has no script.");
    for (const path of [scriptPath, "/sw.js", "/api/workspace", "/api/usage?range=today"]) await fetchText(path);
    const { conversations }: ConversationList = JSON.parse(await fetchText("/api/conversations"));
    for (const { id } of conversations.slice(0, 3)) await fetchText(`/api/conversations/${id}`);
  });
}

/**
 * Returns `port` if it can be bound, and throws otherwise. If `port` is 0, returns a free port chosen by the operating
 * system.
 */
export async function probePort(port = 0): Promise<number> {
  const probeServer = createServer();
  await once(probeServer.listen(port, "127.0.0.1"), "listening").catch((cause: unknown) => {
    throw new AppError("CONFLICT", `Another program is using port ${port}. Stop it, or set PORT in .env.`, { cause });
  });
  const address = probeServer.address();
  await once(probeServer.close(), "close");
  return typeof address === "object" && address ? address.port : 0;
}

/**
 * Starts this release with the same environment as under launchd, on a port that the tunnel does not forward to, and
 * runs `checkHealth`.
 */
export async function checkHealthOnPrivatePort(config: Config, { envFile, home }: DeploymentLayout): Promise<void> {
  const port = await probePort();
  const serverProcess = spawn(process.execPath, [join(PACKAGE_ROOT, "bin/spchat.js"), "serve"], {
    cwd: home,
    env: { NODE_ENV: "production", HOME: homedir(), ENV_FILE: envFile, PORT: String(port) },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closePromise = once(serverProcess, "close");
  let output = "";
  for (const stream of [serverProcess.stdout, serverProcess.stderr])
    stream.on("data", (data: Buffer) => (output += data.toString()));
  try {
    await checkHealth(config, port, () => serverProcess.exitCode !== null || serverProcess.signalCode !== null);
  } catch (error) {
    console.error(output.slice(-4000));
    throw error;
  } finally {
    serverProcess.kill();
    const killTimer = setTimeout(() => serverProcess.kill("SIGKILL"), 10_000);
    await closePromise;
    clearTimeout(killTimer);
  }
}

/**
 * Calls `startTunnel`, and throws if ngrok logs an error code within `TUNNEL_START_DELAY_MS`. ngrok reports an invalid
 * token or domain only in its log.
 */
export async function checkTunnel({ logs }: DeploymentLayout, startTunnel: () => Promise<void>): Promise<void> {
  const logPath = join(logs, "ngrok.log");
  const readLog = () => (existsSync(logPath) ? readFileSync(logPath, "utf8") : "");
  const initialLogLength = readLog().length;
  await startTunnel();
  await sleep(TUNNEL_START_DELAY_MS);
  const ngrokErrorCode = /ERR_NGROK_\d+/.exec(readLog().slice(initialLogLength))?.[0];
  if (ngrokErrorCode)
    throw new AppError(
      "UNKNOWN",
      `The app is deployed, but ngrok stops with ${ngrokErrorCode}. Read ${logPath}, mend NGROK_AUTHTOKEN or PUBLIC_URL in .env, and deploy again.`,
    );
}
