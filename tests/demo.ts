// `npm run demo` runs the real app with a temporary database, against the simulator.
import { MODELS } from "./simulator/catalog";
import { createDemoResponse } from "./simulator/demo-responses";
import { Simulator } from "./simulator/simulator";
import { AppServer, PASSWORD } from "./support/app-server";
import { ApiClient } from "./support/api-client";

const simulator = await new Simulator().start();
simulator.createDefaultResponse = createDemoResponse;
simulator.costReportDelayMs = 3000;

const server = await AppServer.createAndStart(simulator, {
  SPCHAT_SIMULATED: "1",
  ...(process.env.PORT && { PORT: process.env.PORT }),
}).catch((error) => {
  console.error(error.message.trim());
  process.exit(1);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => void server.dispose().then(() => process.exit(0)));

const client = await ApiClient.signIn(server);
await client.fetchJson("/api/settings", { method: "PATCH", body: { autoTitles: true } });
for (const modelId of [MODELS.sage, MODELS.swift, MODELS.horizon]) {
  await client.fetchJson("/api/models/marks", { method: "PATCH", body: { modelId, favorite: true } });
}
console.log(`Simulated: no key, no network, and nothing is kept.\nOpen ${server.url} and sign in with: ${PASSWORD}`);
