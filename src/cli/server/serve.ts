import { once } from "node:events";
import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { ROUTES } from "@/protocol/routes";
import { createApp, type App } from "@/lib/app";
import { lockDataDir } from "@/lib/db/database";
import { isAgentPath, handleAgentRequest } from "@/lib/http/agent-routes";
import { applySecurityMiddleware } from "@/lib/http/security-middleware";
import { createLogger } from "@/lib/core/logger";
import { getErrorCode, AppError } from "@/lib/core/errors";
import { setSharedApp } from "@/lib/http/shared-app";
import { promptForApiKey } from "../support/api-key-prompt";
import { createHttpServer } from "./http-server";
import { loadCurrentConfig, getEnvFilePath, migrateAndOpenDatabase } from "../support/installation";
import { preventSystemSleep } from "./prevent-sleep";
import { hasTerminal } from "../support/terminal";
import { readBuildId, createWebHandler } from "./web-handler";

const DRAIN_TIMEOUT_MS = 30_000;
const IDLE_TIMEOUT_SECONDS = 60;
// Delay before closing connections, so that stream subscribers receive the final events that were just stored.
const SHUTDOWN_FLUSH_DELAY_MS = 150;

async function listenOnLoopback(server: Server, port: number): Promise<void> {
  // Binds to loopback only, because a client that connects directly could spoof its forwarded IP address.
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    const cause =
      getErrorCode(error) === "EADDRINUSE" ? "is already in use" : `cannot be used (${getErrorCode(error)})`;
    throw new AppError("CONFLICT", `Port ${port} ${cause}. Set PORT to another.`, { cause: error });
  });
}

function printStartupMessage({ config, auth, log }: App): void {
  const printLine = (line: string) => (process.stdout.isTTY ? console.log(line) : log.info(line));
  printLine(`Serving ${config.publicOrigin} from ${config.dataDir}`);
  if (!config.apiKey)
    printLine(
      `No key yet: add OPENROUTER_API_KEY to ${getEnvFilePath()} and restart, or try "npm run demo", which needs none.`,
    );
  if (!auth.passwordStore.isSet()) {
    // The token is in the URL fragment, which browsers do not send, so it never appears in the tunnel's logs.
    console.log(
      `Choose your password with this one-time link: ${config.publicOrigin}${ROUTES.signIn.build()}#setup=${auth.issueSetupToken()}`,
    );
  }
}

function stopOnSignals(app: App, server: Server): void {
  let shutdownStartedAt: number | undefined;
  const shutDownServer = async () => {
    // Under npm, one Ctrl-C delivers two signals, so a repeat within 1,000 ms is ignored. A later signal skips the
    // grace period.
    if (shutdownStartedAt && Date.now() - shutdownStartedAt < 1000) return;
    const graceMs = shutdownStartedAt ? 0 : DRAIN_TIMEOUT_MS;
    shutdownStartedAt ??= Date.now();
    app.log.info({ graceMs }, "stopping after running generations finish");
    await app.stop(graceMs);
    await sleep(SHUTDOWN_FLUSH_DELAY_MS);
    server.closeAllConnections();
    app.db.$client.close();
    process.exit(0);
  };
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void shutDownServer());
}

/**
 * Stops the server after `IDLE_TIMEOUT_SECONDS` without activity, so that a server started by `spchat run` does not
 * block the regular one.
 */
function stopWhenIdle({ clientRegistry, inFlightRequests, generationRegistry, changeFeed }: App): void {
  // Counts timer ticks instead of wall-clock time, which also advances while the Mac sleeps.
  let idleSeconds = 0;
  const timer = setInterval(() => {
    if (
      clientRegistry.list().length > 0 ||
      !inFlightRequests.isIdle ||
      !generationRegistry.isIdle ||
      changeFeed.hasSubscribers
    )
      idleSeconds = 0;
    idleSeconds++;
    if (idleSeconds < IDLE_TIMEOUT_SECONDS) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, 1000);
}

export async function runServeCommand({
  dev = false,
  keepAwake: shouldPreventSleep = false,
  untilIdle = false,
}): Promise<void> {
  // Limits heap growth to 60%. With enough free memory, V8 otherwise lets the heap reach four times the live size
  // before collecting.
  setFlagsFromString("--heap-growing-percent=60");
  const config = loadCurrentConfig();
  const lock = lockDataDir(config.dataDir);
  if (!lock)
    throw new AppError("CONFLICT", `Another server is already using ${config.dataDir}. Stop it, or set DATA_DIR.`);
  // This listener also keeps `lock` referenced. Garbage collection would release the lock.
  process.once("exit", lock.release);
  if (!config.apiKey && hasTerminal()) config.apiKey = await promptForApiKey(config, getEnvFilePath());

  const db = await migrateAndOpenDatabase(config, lock);
  const server = createHttpServer();
  await listenOnLoopback(server, config.port);
  const app = createApp(config, db, createLogger(), dev ? "" : readBuildId());
  if (shouldPreventSleep) preventSystemSleep(app.log);
  setSharedApp(app);
  app.start();
  stopOnSignals(app, server);
  if (untilIdle) stopWhenIdle(app);

  const webHandlerPromise = createWebHandler(server, config.port, dev);
  server.on("request", (request, response) => {
    if (isAgentPath(request.url)) return void handleAgentRequest(app, request, response);
    webHandlerPromise
      .then((handleRequest) => applySecurityMiddleware(app, request, response) && handleRequest(request, response))
      .catch((error: unknown) => {
        app.log.error({ error }, "request failed before routing");
        response.destroy();
      });
  });
  await webHandlerPromise;
  printStartupMessage(app);
}
