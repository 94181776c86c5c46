import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import type createNext from "next";
import sirv from "sirv";
import { z } from "zod";
import { PACKAGE_ROOT } from "../support/installation";

type WebHandler = (request: IncomingMessage, response: ServerResponse) => void;

const STATIC_PREFIX = "/_next/static";

export const readBuildId = () => readFileSync(join(PACKAGE_ROOT, ".next/BUILD_ID"), "utf8").trim();

/**
 * Creates a handler that serves the build's static files with sirv and passes other requests to Next.js, which cannot
 * serve precompressed Brotli files.
 */
export async function createWebHandler(server: Server, port: number, isDevelopment: boolean): Promise<WebHandler> {
  Object.assign(process.env, { NODE_ENV: isDevelopment ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  if (!isDevelopment) {
    // Passes the built configuration as the Next.js standalone server does. Reading next.config.ts would load a
    // compiler into memory.
    const serverFilesManifest: unknown = JSON.parse(
      readFileSync(join(PACKAGE_ROOT, ".next/required-server-files.json"), "utf8"),
    );
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(
      z.object({ config: z.unknown() }).parse(serverFilesManifest).config,
    );
  }
  const createNextApp: typeof createNext = createRequire(import.meta.url)("next");
  // Next.js handles every upgrade request on `httpServer`, bypassing the security middleware. Only hot reload needs
  // upgrades, so production passes an unused server.
  const httpServer = isDevelopment ? server : createServer();
  const nextApp = createNextApp({ dev: isDevelopment, dir: PACKAGE_ROOT, hostname: "127.0.0.1", port, httpServer });
  // Suppresses `console.log` during `prepare`, where Next.js prints its configuration as a non-JSON log line.
  const { log } = console;
  if (!isDevelopment) console.log = () => {};
  await nextApp.prepare().finally(() => (console.log = log));
  const handleNextRequest = nextApp.getRequestHandler();
  if (isDevelopment) return (request, response) => void handleNextRequest(request, response);

  const staticDirectory = join(PACKAGE_ROOT, ".next/static");
  const compressionOptions = { brotli: true, gzip: true, extensions: [] };
  const serveStaticFile = sirv(staticDirectory, { ...compressionOptions, immutable: true, maxAge: 31_536_000 });
  const serveServiceWorker = sirv(staticDirectory, { ...compressionOptions, etag: true, maxAge: 0 });
  return (request, response) => {
    if (request.url === "/sw.js") return serveServiceWorker(request, response);
    if (!request.url?.startsWith(`${STATIC_PREFIX}/`)) return void handleNextRequest(request, response);
    request.url = request.url.slice(STATIC_PREFIX.length);
    serveStaticFile(request, response);
  };
}
