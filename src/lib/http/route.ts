import type { z } from "zod";
import type { App } from "../app";
import type { Session } from "../auth/session-store";
import { toAppError, isServerError, AppError } from "../core/errors";
import { getSharedApp } from "./shared-app";
import { CookieJar } from "./cookies";
import { createEventStreamResponse, type EventSource } from "./event-stream";
import { readJson } from "./input";
import { parseInput } from "../core/validation";
import { assertSameOrigin } from "./origin-check";

const DEFAULT_MAX_BODY_BYTES = 500_000;

export interface PublicRouteContext {
  app: App;
  request: Request;
  cookies: CookieJar;
  parseParams: <Schema extends z.ZodType>(schema: Schema) => z.infer<Schema>;
  parseQuery: <Schema extends z.ZodType>(schema: Schema) => z.infer<Schema>;
  parseBody: <Schema extends z.ZodType>(schema: Schema, maxBytes?: number) => Promise<z.infer<Schema>>;
}

interface AuthenticatedRouteContext extends PublicRouteContext {
  session: Session;
  streamEvents: (source: EventSource) => Response;
}

/** A returned `Response` is sent unchanged, `undefined` as status 204, and any other value as JSON. */
type RouteHandler<Context> = (context: Context) => unknown;

export function createUnauthenticatedError({ sessionStore }: App["auth"], cookies: CookieJar): AppError {
  if (sessionStore.wasRevoked(cookies.read("session")))
    return new AppError("SESSION_ENDED", "This device was signed out. Sign in again.");
  return new AppError("UNAUTHENTICATED", "Sign in first.");
}

function toResponse(result: unknown): Response {
  if (result instanceof Response) return result;
  return result === undefined ? new Response(null, { status: 204 }) : Response.json(result);
}

function applyDefaultCacheControl(response: Response): Response {
  if (!response.headers.has("cache-control")) response.headers.set("cache-control", "no-store");
  return response;
}

function createRoute(handler: RouteHandler<PublicRouteContext>) {
  return async (request: Request, segmentContext: { params: Promise<unknown> }): Promise<Response> => {
    const app = getSharedApp();
    try {
      const params = await segmentContext.params;
      const result = await handler({
        app,
        request,
        cookies: new CookieJar(app.config, (name) => request.headers.get(name)),
        parseParams: (schema) => parseInput(schema, params),
        parseQuery: (schema) => parseInput(schema, Object.fromEntries(new URL(request.url).searchParams)),
        parseBody: async (schema, maxBytes = DEFAULT_MAX_BODY_BYTES) =>
          parseInput(schema, await readJson(request, maxBytes)),
      });
      return applyDefaultCacheControl(toResponse(result));
    } catch (error) {
      if (isServerError(error) && !request.signal.aborted)
        app.log.error({ error, path: new URL(request.url).pathname }, "request failed");
      const { details, status, retryAfterSeconds } = toAppError(error);
      const headers = retryAfterSeconds ? { "retry-after": String(retryAfterSeconds) } : undefined;
      return applyDefaultCacheControl(Response.json({ error: details }, { status, headers }));
    }
  };
}

/** Wraps `handler` in a route that checks the origin but requires no session. Only for routes under `/login`. */
export function createPublicRoute(handler: RouteHandler<PublicRouteContext>) {
  return createRoute((context) => {
    assertSameOrigin(context.request, context.app.config.publicOrigin);
    return handler(context);
  });
}

/**
 * Wraps `handler` in a route that checks the session and the origin, limits and parses input, and maps errors to
 * responses.
 */
export function createAuthenticatedRoute(handler: RouteHandler<AuthenticatedRouteContext>) {
  return createRoute((context) => {
    const { auth, config } = context.app;
    const session = auth.sessionStore.find(context.cookies.read("session"));
    if (!session) throw createUnauthenticatedError(auth, context.cookies);
    assertSameOrigin(context.request, config.publicOrigin);
    return handler({
      ...context,
      session,
      streamEvents: (source) => createEventStreamResponse(source, auth.sessionStore, session),
    });
  });
}
