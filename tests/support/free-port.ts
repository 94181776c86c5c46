import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

// Each worker has a separate port range below the system's ephemeral range, so no other process takes a port before its
// server listens.
const PORTS_PER_WORKER = 1000;
const workerIndex = Number(process.env.TEST_PARALLEL_INDEX ?? process.env.VITEST_POOL_ID ?? 0) % 20;
const FIRST_PORT = 11_000 + workerIndex * PORTS_PER_WORKER;
let portOffset = randomInt(PORTS_PER_WORKER);

export async function findFreePort() {
  const port = FIRST_PORT + (portOffset++ % PORTS_PER_WORKER);
  const probeServer = createServer();
  try {
    await once(probeServer.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return findFreePort();
    throw error;
  }
  await once(probeServer.close(), "close");
  return port;
}
