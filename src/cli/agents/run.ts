import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { appendProjectToToken } from "@/lib/agent-proxy/request-identity";
import { isLocalModelId } from "@/lib/ollama/local-model-ids";
import { getErrorCode, AppError } from "@/lib/core/errors";
import { CLIENT_HEARTBEAT_INTERVAL_MS, type LaunchedClient, type ClientConfiguration } from "@/protocol/agents";
import { formatDuration } from "@/protocol/format";
import { ORIGINAL_UMASK } from "../support/run-program";
import { sanitizeForTerminal } from "../support/terminal";
import { KNOWN_CLIENTS, createClientSetup } from "./client-setup";
import { connectToProxy } from "./proxy-client";

// The server may have to load a local model to determine its context window.
const CONFIGURATION_TIMEOUT_MS = 300_000;
const MIN_AGENT_WINDOW_TOKENS = 32_000;

/** Removes the first option that matches `namePattern` from `args`, with its value. The value is "" if it has none. */
function extractOption(args: string[], namePattern: RegExp): { value?: string; remainingArgs: string[] } {
  const endIndex = args.includes("--") ? args.indexOf("--") : args.length;
  const index = args.slice(0, endIndex).findIndex((arg) => namePattern.test(arg));
  if (index < 0) return { remainingArgs: args };
  const inlineValue = /=(.*)/s.exec(args[index] ?? "")?.[1];
  return {
    value: inlineValue ?? args[index + 1] ?? "",
    remainingArgs: args.toSpliced(index, inlineValue === undefined ? 2 : 1),
  };
}

/** Extracts the options of `client` that spchat handles itself: the model may be an alias, and settings are merged. */
function parseClientArguments(
  client: string,
  args: string[],
): { model?: string; ownerSettings?: string; remainingArgs: string[] } {
  if (!KNOWN_CLIENTS.has(client)) return { remainingArgs: args };
  const { value: model, remainingArgs } = extractOption(args, /^(-m$|--model(=|$))/);
  if (model?.trim() === "") throw new AppError("MODEL_REQUIRED", "--model needs a model or an alias.");
  if (client !== "claude") return { model, remainingArgs };
  const settingsOption = extractOption(remainingArgs, /^--settings(=|$)/);
  return { model, ownerSettings: settingsOption.value, remainingArgs: settingsOption.remainingArgs };
}

export async function runClient(
  command: string,
  args: string[],
  options: { model?: string; project?: string },
): Promise<void> {
  const client = basename(command);
  const { model = options.model ?? "", ownerSettings, remainingArgs } = parseClientArguments(client, args);
  const proxyClient = await connectToProxy({ shouldStartServer: true });
  if (!proxyClient) return;
  const configuration = await proxyClient.sendRequest<ClientConfiguration>(
    "POST",
    "terms",
    { model },
    CONFIGURATION_TIMEOUT_MS,
  );
  if (KNOWN_CLIENTS.has(client) && configuration.windowTokens < MIN_AGENT_WINDOW_TOKENS)
    console.error(
      `${configuration.model} has a window of ${configuration.windowTokens} tokens, which ${client} will soon overflow.${isLocalModelId(configuration.model) ? " Start Ollama with OLLAMA_CONTEXT_LENGTH=64000." : ""}`,
    );
  const project = (options.project ?? basename(process.cwd())).slice(0, 80);
  using privateDirectory = mkdtempDisposableSync(join(tmpdir(), "spchat-run-"));
  const setup = createClientSetup(client, {
    ...configuration,
    url: proxyClient.url,
    token: appendProjectToToken(proxyClient.token, project),
    privateDirectory: privateDirectory.path,
    ownerSettings,
  });

  const launchedClient: LaunchedClient = {
    id: randomUUID(),
    client,
    project,
    model: configuration.model,
    startedAt: Date.now(),
  };
  const reportLaunch = (method: string) =>
    proxyClient.sendRequest(method, "launches", launchedClient).then(
      () => true,
      () => false,
    );
  await reportLaunch("PUT");
  // A server that this command started exits when idle, for example while the client is suspended, so a failed
  // heartbeat restarts it.
  const sendHeartbeat = async () =>
    (await reportLaunch("PUT")) || (proxyClient.hasStartedServer && connectToProxy({ shouldStartServer: true }));
  const heartbeatTimer = setInterval(() => void sendHeartbeat().catch(() => {}), CLIENT_HEARTBEAT_INTERVAL_MS);

  const { OPENROUTER_API_KEY: _key, SPCHAT_TOKEN: _token, ENV_FILE: _file, ...inheritedEnv } = process.env;
  // Restores the user's umask, so that the files that the client writes get the usual permissions.
  process.umask(ORIGINAL_UMASK);
  const child = spawn(command, [...setup.args, ...remainingArgs], {
    stdio: "inherit",
    env: { ...inheritedEnv, ...setup.env },
  });
  // Ignores SIGINT, which the terminal also sends to the client.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  try {
    await once(child, "exit");
    process.exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
  } catch (error) {
    throw new AppError(
      "NOT_FOUND",
      `${command} could not be started (${getErrorCode(error)}). Is it installed, and on the PATH?`,
      { cause: error },
    );
  } finally {
    clearInterval(heartbeatTimer);
    await reportLaunch("DELETE");
  }
}

export async function printStatus(): Promise<void> {
  const proxyClient = await connectToProxy({ shouldStartServer: false });
  if (!proxyClient) return console.log("No server is running.");
  // No token exists before the first `spchat run` on this machine, so an authentication error is expected.
  const { processId, launches } = await proxyClient
    .sendRequest<{ processId?: number; launches: LaunchedClient[] }>("GET", "launches")
    .catch((error: AppError) => {
      if (error.details.code !== "UNAUTHENTICATED" || process.env.SPCHAT_TOKEN) throw error;
      return { processId: undefined, launches: [] };
    });
  console.log(
    `A server is running at ${proxyClient.url}${processId ? `, as process ${processId}` : ""}${launches.length > 0 ? "." : ", with no client from spchat run."}`,
  );
  for (const { client, project, model, startedAt } of launches)
    console.log([client, project, model, formatDuration(Date.now() - startedAt)].map(sanitizeForTerminal).join("\t"));
}
