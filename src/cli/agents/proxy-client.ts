import { spawn } from "node:child_process";
import { existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentTokenStore } from "@/lib/auth/agent-token-store";
import { readEnvFile, type Config } from "@/lib/core/config";
import { lockDataDir } from "@/lib/db/database";
import { AppError } from "@/lib/core/errors";
import { findErrorMessage } from "@/lib/api-formats/api-format";
import { DEFAULT_TOKEN_CAP_USD } from "@/protocol/agents";
import { parseJson } from "@/protocol/json";
import { loadCurrentConfig, getEnvFilePath, PACKAGE_ROOT, withDatabase } from "../support/installation";

const RUN_TOKEN_NAME = "spchat run";
const SERVER_START_TIMEOUT_MS = 30_000;

/** HTTP client for the `/v1/spchat` routes of the server at `url`, authenticated with `token`. */
class ProxyClient {
  hasStartedServer = false;

  constructor(
    readonly url: string,
    readonly token: string,
  ) {}

  async sendRequest<ResponseBody>(
    method: string,
    path: string,
    body?: object,
    timeoutMs = 5000,
  ): Promise<ResponseBody> {
    const request = {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${this.token}` },
      signal: AbortSignal.timeout(timeoutMs),
    };
    const createUnreachableError = (cause?: unknown) =>
      new AppError("NETWORK_ERROR", `No server of this app answers at ${this.url}.`, { cause });
    const response = await fetch(`${this.url}/v1/spchat/${path}`, { ...request, redirect: "error" }).catch(
      (cause: unknown) => Promise.reject(createUnreachableError(cause)),
    );
    const text = await response.text();
    const responseBody = parseJson(text);
    if (response.ok && responseBody) return JSON.parse(text);
    throw findErrorMessage(responseBody)
      ? new AppError(
          response.status === 401 ? "UNAUTHENTICATED" : "INVALID_REQUEST",
          findErrorMessage(responseBody) ?? "",
        )
      : createUnreachableError();
  }
}

function isServerRunning({ dataDir }: Config): boolean {
  const lock = lockDataDir(dataDir);
  lock?.release();
  return !lock;
}

/**
 * Returns the token that all `spchat run` clients on this machine share, so that they share a budget. It is saved in
 * the file `run-token` because the database stores only its hash.
 */
const getRunToken = (config: Config, canCreate: boolean) =>
  withDatabase(
    (db) =>
      db.transaction(() => {
        const tokenStore = new AgentTokenStore(db);
        const tokenPath = join(config.dataDir, "run-token");
        const savedToken = existsSync(tokenPath) ? readFileSync(tokenPath, "utf8").trim() : "";
        if (tokenStore.find(savedToken) || !canCreate) return savedToken;
        const existingToken = tokenStore.list().find(({ name }) => name === RUN_TOKEN_NAME);
        const token = existingToken ? tokenStore.rotateSecret(existingToken.id) : tokenStore.create(RUN_TOKEN_NAME);
        if (!existingToken)
          console.error(
            `Made the token "${RUN_TOKEN_NAME}", with a budget of $${DEFAULT_TOKEN_CAP_USD} a day. Settings can change that.`,
          );
        writeFileSync(tokenPath, token, { mode: 0o600 });
        return token;
      }),
    config,
  );

/**
 * Starts the local server unless it is running, and waits until it responds. If two processes start one concurrently,
 * the data directory lock admits a single server, which both use.
 */
async function ensureServerRunning(config: Config, proxyClient: ProxyClient): Promise<void> {
  const logPath = join(config.dataDir, "run-server.log");
  let [startCount, isStarting] = [0, false];
  for (const deadline = Date.now() + SERVER_START_TIMEOUT_MS; Date.now() < deadline; await sleep(100)) {
    if (isServerRunning(config)) {
      const requestError = await proxyClient.sendRequest("GET", "launches").then(
        () => undefined,
        (error: AppError) => error,
      );
      if (!requestError) return;
      if (requestError.details.code !== "NETWORK_ERROR") throw requestError;
    } else if (!isStarting) {
      startCount++;
      if (startCount > 3) break;
      if (startCount === 1)
        console.error(`Starting the server at ${proxyClient.url}. It stops a minute after its last use.`);
      const logDescriptor = openSync(logPath, "w");
      isStarting = proxyClient.hasStartedServer = true;
      spawn(process.execPath, [join(PACKAGE_ROOT, "bin/spchat.js"), "serve", "--until-idle"], {
        detached: true,
        stdio: ["ignore", logDescriptor, logDescriptor],
      })
        .on("exit", () => (isStarting = false))
        .unref();
      await sleep(500);
    }
  }
  throw new AppError(
    "NETWORK_ERROR",
    `No server answers at ${proxyClient.url}. ${startCount > 0 ? readFileSync(logPath, "utf8").trim().split("\n").at(-1) : "Is PORT the one that it runs on?"}`,
  );
}

/**
 * Returns a client for the server at `SPCHAT_URL`, or else for the local server. Returns undefined if the local server
 * is not running and `shouldStartServer` is false.
 */
export async function connectToProxy({
  shouldStartServer,
}: {
  shouldStartServer: boolean;
}): Promise<ProxyClient | undefined> {
  // The working directory is an untrusted project, so its `.env` must not select the server that receives the token and
  // the prompts.
  process.env.ENV_FILE ||= join(homedir(), "apps/chat.spboucher.ai/.env");
  const { SPCHAT_URL: url, SPCHAT_TOKEN: token } = { ...readEnvFile(getEnvFilePath()), ...process.env };
  if (url) {
    const serverUrl = URL.parse(url);
    if (
      serverUrl?.protocol !== "https:" &&
      !(serverUrl?.protocol === "http:" && ["localhost", "127.0.0.1"].includes(serverUrl.hostname))
    )
      throw new AppError("INVALID_REQUEST", "SPCHAT_URL must be an https address, such as https://chat.spboucher.ai.");
    if (!token)
      throw new AppError(
        "INVALID_REQUEST",
        "With SPCHAT_URL, set SPCHAT_TOKEN too. Make one in that server's Settings.",
      );
    return new ProxyClient(serverUrl.origin, token.trim());
  }
  const config = loadCurrentConfig();
  if (!shouldStartServer && !isServerRunning(config)) return undefined;
  const proxyClient = new ProxyClient(
    `http://127.0.0.1:${config.port}`,
    token?.trim() || (await getRunToken(config, shouldStartServer)),
  );
  if (shouldStartServer) await ensureServerRunning(config, proxyClient);
  return proxyClient;
}
