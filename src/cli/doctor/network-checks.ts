import type { Config } from "@/lib/core/config";
import { PROBE_INTERVAL_MS, PROBE_EVENT_COUNT } from "@/lib/http/stream-probe";
import { getErrorCode } from "@/lib/core/errors";
import { getApiKeyError } from "../support/api-key-prompt";
import { WARNING_PAGE_CODE, WARNING_PAGE_MESSAGE } from "../deploy/ngrok";
import { getEnvFilePath } from "../support/installation";
import { withOwnerSession, type AuthenticatedFetch } from "../support/owner-session";
import { createFailure, createSuccess, type CheckResult } from "./check-result";

const HEALTH_STREAM_PATH = "/api/health/stream";

export async function checkApiKey(config: Config): Promise<CheckResult> {
  if (!config.apiKey)
    return createFailure(`There is none. Add OPENROUTER_API_KEY to ${getEnvFilePath()}, and restart the app.`);
  const errorMessage = await getApiKeyError(config, config.apiKey);
  return errorMessage
    ? createFailure(`${errorMessage} It is OPENROUTER_API_KEY in ${getEnvFilePath()}.`)
    : createSuccess("OpenRouter accepts it.");
}

async function measureChunkArrivalTimes({ body }: Response): Promise<number[]> {
  const arrivalTimesMs: number[] = [];
  for (const reader = body?.getReader(); reader && !(await reader.read()).done;) arrivalTimesMs.push(performance.now());
  return arrivalTimesMs;
}

async function checkTestStream({ publicOrigin, port }: Config, fetchAsOwner: AuthenticatedFetch): Promise<CheckResult> {
  const localResponse = await fetchAsOwner(`http://127.0.0.1:${port}/api/workspace`).catch(() => undefined);
  if (!localResponse)
    return createFailure(`Nothing answers on port ${port}. Start the app, or read logs/app.log for why it stopped.`);
  if (!localResponse.ok)
    return createFailure(`What answers on port ${port} does not use this configuration. Restart the app, or set PORT.`);
  try {
    const response = await fetchAsOwner(publicOrigin + HEALTH_STREAM_PATH);
    const ngrokCode = response.headers.get("ngrok-error-code");
    if (ngrokCode === WARNING_PAGE_CODE) return createFailure(WARNING_PAGE_MESSAGE);
    if (ngrokCode)
      return createFailure(
        `ngrok answers in the app's place, with ${ngrokCode}. Read logs/ngrok.log, and run ops/deploy.sh again.`,
      );
    if (!response.headers.get("content-type")?.includes("text/event-stream"))
      return createFailure(
        `${publicOrigin} answers with status ${response.status}, and not as this app. Check PUBLIC_URL, and where the tunnel points.`,
      );
    const arrivalTimesMs = await measureChunkArrivalTimes(response);
    const spreadMs = (arrivalTimesMs.at(-1) ?? 0) - (arrivalTimesMs[0] ?? 0);
    return spreadMs > ((PROBE_EVENT_COUNT - 1) * PROBE_INTERVAL_MS) / 2
      ? createSuccess(`It arrives piece by piece through ${publicOrigin}.`)
      : createFailure(
          `It arrives all at once through ${publicOrigin}. Turn off buffering and compression in the proxy.`,
        );
  } catch (error) {
    const cause = (error instanceof Error && getErrorCode(error.cause)) || "no answer";
    return createFailure(
      `${publicOrigin} cannot be reached (${cause}). Check PUBLIC_URL, the domain's CNAME record and logs/ngrok.log.`,
    );
  }
}

export const checkStream = (config: Config) =>
  withOwnerSession(config, (fetchAsOwner) => checkTestStream(config, fetchAsOwner));
