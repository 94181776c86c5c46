import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MODELS } from "../simulator/catalog";
import { runFaultInjection } from "../support/fault-injection";
import { formatMegabytes, getResidentKilobytes } from "./memory";

const countOpenFiles = (pid) => (existsSync(`/proc/${pid}/fd`) ? readdirSync(`/proc/${pid}/fd`).length : "?");

/**
 * Runs the fault injection benchmark. All kills occur in the first half, so that a single server process can be sampled
 * throughout the second half.
 */
export async function measureFaultTolerance(fixture) {
  const { server, client, upstream } = fixture;
  const generationCount = Number(process.env.GENERATIONS ?? 1000);
  const samples = [];
  const onProgress = (jobIndex) => {
    if (jobIndex > generationCount / 2 && (jobIndex + 1) % (generationCount / 8) === 0)
      samples.push([formatMegabytes(getResidentKilobytes(server.process.pid)), countOpenFiles(server.process.pid)]);
  };
  const result = await runFaultInjection(fixture, {
    count: generationCount,
    concurrency: 50,
    killIndexes: [90, 210, 330, 450],
    onProgress,
  });

  void upstream.enqueueResponse({
    text: "word ".repeat(800_000),
    charactersPerDelta: 2000,
    deltasPerSecond: 200,
    pauseAt: "text",
    ignoreOutputLimit: true,
  });
  const answer = await client.send("Go on and on", { model: MODELS.horizon });
  await answer.disconnect();
  const baselineKilobytes = getResidentKilobytes(server.process.pid);
  const pausedSockets = Array.from({ length: 50 }, () => connect(server.env.PORT, "127.0.0.1").pause());
  for (const socket of pausedSockets)
    socket.write(
      `GET /api/generations/${answer.id}/events HTTP/1.1\r\nhost: localhost\r\ncookie: ${client.cookie}\r\n\r\n`,
    );
  await sleep(12_000);
  const growthKilobytes = getResidentKilobytes(server.process.pid) - baselineKilobytes;
  for (const socket of pausedSockets) socket.destroy();

  return [
    ...Object.entries(result.violations).map(([name, count]) => ["faults", name, count, 0]),
    ["faults", "Billed requests, and requests marked unknown", `${result.billedCount}, ${result.unknownCostCount}`, ""],
    ["faults", "Memory through the second half", samples.map(([residentMemory]) => residentMemory).join(", "), "flat"],
    [
      "faults",
      "Open files through the second half",
      samples.map(([, openFileCount]) => openFileCount).join(", "),
      "flat",
    ],
    [
      "faults",
      "Memory added by a 4 MB answer with 50 followers that never read",
      formatMegabytes(growthKilobytes),
      "bounded",
    ],
  ];
}
