import { createServer, type Server } from "node:http";
import { MAX_FILE_BYTES } from "@/protocol/files";

/**
 * Throughput of a weak cellular connection. Node's default `requestTimeout` of 300 s would need 167 kB/s for the
 * largest upload.
 */
const MIN_UPLOAD_BYTES_PER_SECOND = 5000;

export function createHttpServer(): Server {
  return createServer({
    requestTimeout: (MAX_FILE_BYTES / MIN_UPLOAD_BYTES_PER_SECOND) * 1000,
    // `keepAliveTimeout` (120 s) exceeds the tunnel's idle timeout, so that the tunnel never reuses a connection that
    // this server is closing.
    keepAliveTimeout: 120_000,
  });
}
