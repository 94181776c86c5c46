import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import { getStringAtPath } from "@/protocol/json";
import type { ApiFormatName } from "@/protocol/xray";
import { throwInvalidTokenError } from "../auth/agent-token-store";
import { readBody } from "../agent-proxy/body-reader";
import { type AuthenticatedAgent } from "../agent-proxy/proxy-request-handler";
import { UpstreamHttpError } from "../agent-proxy/upstream-http-error";
import { splitCredential } from "../agent-proxy/request-identity";
import type { App } from "../app";
import { isServerError, AppError } from "../core/errors";
import { estimatePromptTokens, API_FORMATS } from "../api-formats/api-formats";
import { listModels, sendError, sendJson } from "./agent-responses";
import { parseInput, uuidSchema } from "../core/validation";

const API_FORMAT_BY_ROUTE: Record<string, ApiFormatName> = {
  "POST /v1/messages": "messages",
  "POST /v1/responses": "responses",
  "POST /v1/chat/completions": "chat",
};
const shortStringSchema = z.string().max(300);
const launchSchema = z.object({
  id: uuidSchema,
  client: shortStringSchema,
  project: shortStringSchema,
  model: shortStringSchema,
  startedAt: z.number(),
});

export const isAgentPath = (url = "") => /^\/v1(\/|\?|$)/.test(url);

/**
 * Authenticates the request by agent token only. Cookies are ignored, and loopback is not trusted because tunnel
 * traffic also arrives on it.
 */
function authenticateAgent({ tokens }: App, { headers }: IncomingMessage): AuthenticatedAgent {
  for (const credential of [
    /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1],
    getStringAtPath(headers, "x-api-key"),
  ]) {
    const { secret, project } = splitCredential(credential ?? "");
    const token = secret && tokens.find(secret);
    if (token) return { token, secret, project };
  }
  return throwInvalidTokenError();
}

async function handleLocalRoute(app: App, route: string, request: IncomingMessage): Promise<object> {
  const parseBody = async <Schema extends z.ZodType>(schema: Schema) =>
    parseInput(schema, (await readBody(request)).parse());
  switch (route) {
    case "GET /v1/models":
      await app.catalog.waitForSync();
      return listModels(app);
    case "POST /v1/messages/count_tokens":
      return app.bodyReader.withBody(request, (body) => ({
        input_tokens: estimatePromptTokens(API_FORMATS.messages.readPrompt(body.parse())),
      }));
    // The remaining routes serve `spchat run` and `spchat status`.
    case "POST /v1/spchat/terms":
      return app.clientRegistry.resolveConfiguration(
        (await parseBody(z.object({ model: shortStringSchema }))).model || undefined,
        AbortSignal.timeout(300_000),
      );
    case "PUT /v1/spchat/launches":
      app.clientRegistry.recordHeartbeat(await parseBody(launchSchema));
      return {};
    case "DELETE /v1/spchat/launches":
      app.clientRegistry.unregister((await parseBody(launchSchema)).id);
      return {};
    case "GET /v1/spchat/launches":
      return { processId: process.pid, launches: app.clientRegistry.list() };
    default:
      throw new AppError(
        "NOT_FOUND",
        "There is no such route. This gateway has /v1/messages, /v1/responses, /v1/chat/completions and /v1/models.",
      );
  }
}

/** Handles a `/v1` request before Next.js, so that the response is not buffered or delayed. */
export async function handleAgentRequest(app: App, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const route = `${request.method} ${request.url?.replace(/\/?(\?.*)?$/, "")}`;
  const formatName = API_FORMAT_BY_ROUTE[route];
  response.setHeader("x-content-type-options", "nosniff");
  try {
    const agent = authenticateAgent(app, request);
    app.writeQueue.write(`token ${agent.token.id}`, () => app.tokens.recordUse(agent.token));
    // Authenticates again, because the token may have been revoked or set to require approval while the body was
    // queued.
    if (formatName)
      await app.bodyReader.withBody(request, (body) =>
        app.proxyRequestHandler.handleRequest(authenticateAgent(app, request), formatName, body, request, response),
      );
    else sendJson(response, 200, await handleLocalRoute(app, route, request));
  } catch (error) {
    if (isServerError(error) && !(error instanceof UpstreamHttpError)) app.log.error({ error }, "agent request failed");
    const isAnthropicRequest = route.includes("/messages") || "anthropic-version" in request.headers;
    if (response.headersSent) response.destroy();
    else sendError(response, API_FORMATS[formatName ?? (isAnthropicRequest ? "messages" : "chat")], error);
  }
}
