// `npm run bench [ROW…]` prints each measurement with its target. The methods are described in docs/speed.md.
import { MODELS } from "../simulator/catalog";
import { Simulator } from "../simulator/simulator";
import { AppServer } from "../support/app-server";
import { ApiClient } from "../support/api-client";
import { createAdapter } from "./adapter";
import { measureFirstTokenUnderAgentLoad, measureProxyOverhead, measureRecordingSize } from "./agents";
import { measureFaultTolerance } from "./fault-injection";
import { measureFirstLoad } from "./first-load";
import { measureFirstToken } from "./first-token";
import { measureLargeRequests } from "./large-requests";
import { measureLongConversation } from "./long-conversation";
import { compareModelBrowserWithBaseline } from "./model-browser";
import { measureOperations } from "./operations";
import { measureScaling } from "./scale";
import { measureSearch } from "./search";
import { measureComparison, measureStreaming } from "./streaming";
import { measureUsageQueries } from "./usage";

const BENCHMARKS = [
  [[1, 2], measureFirstLoad],
  [[3, 4], measureStreaming],
  [[3, "compare"], measureComparison],
  [[5], measureLongConversation],
  [[6], measureFirstToken],
  [[6, "agents"], measureFirstTokenUnderAgentLoad],
  [[7], compareModelBrowserWithBaseline],
  [[8], measureSearch],
  [[9], measureUsageQueries],
  [[10], measureOperations],
  [[11], measureProxyOverhead],
  [[12], measureRecordingSize],
  [["large-requests"], measureLargeRequests],
  [["scale"], measureScaling],
  [["faults"], measureFaultTolerance],
];

const requestedRowIds = process.argv.slice(2);
console.log("| Row | Measure | Result | Goal |\n| --- | --- | --- | --- |");
for (const [rowIds, runBenchmark] of BENCHMARKS) {
  if (requestedRowIds.length > 0 && !rowIds.some((rowId) => requestedRowIds.includes(String(rowId)))) continue;
  const upstream = await new Simulator().start();
  const server = await AppServer.createAndStart(upstream);
  try {
    const client = await ApiClient.signIn(server);
    await client.fetchJson("/api/settings", { method: "PATCH", body: { defaultModelId: MODELS.horizon } });
    const harness = { url: server.url, upstream, adapter: createAdapter(server) };
    for (const resultRow of await runBenchmark({ upstream, server, client, harness }))
      console.log(`| ${resultRow.join(" | ")} |`);
  } finally {
    await Promise.all([server.dispose(), upstream.stop()]);
  }
}
