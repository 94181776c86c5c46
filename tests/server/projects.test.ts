import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createTestFixture } from "../support/test-fixture";

test("a project supplies its instructions, files and model, is exported and imported, and keeps its conversations when deleted", async () => {
  const { client, upstream, server } = await createTestFixture();
  const id = randomUUID();
  await client.fetchJson("/api/projects", { body: { id, name: "Thesis" } });
  const files = [await client.uploadFile("outline.txt", "Chapter one: walruses")];
  await client.fetchJson(`/api/projects/${id}`, {
    method: "PATCH",
    body: { instructions: "Cite in APA.", modelId: MODELS.sage, addFiles: files },
  });
  const getLastRequestJson = (simulator) => JSON.stringify(simulator.calls.at(-1).body);

  void upstream.enqueueResponse({ text: "Begun" });
  const answer = await client.sendAndWait("Begin", { projectId: id, model: undefined });
  await client.sendFollowUp(answer, "Go on");
  expect(await (await client.fetch("/api/usage/csv?range=all")).text()).toContain(",Chat,Thesis\r\n");
  for (const part of ["Cite in APA.", "Chapter one: walruses", MODELS.sage])
    expect(getLastRequestJson(upstream).split(part), part).toHaveLength(2);
  await client.sendAndWait("Elsewhere");
  expect(getLastRequestJson(upstream)).not.toMatch(/APA|walruses/);
  expect((await client.fetchJson(`/api/conversations?projectId=${id}`)).conversations).toMatchObject([
    { title: "Begin" },
  ]);

  const archivePath = join(server.homeDirectory, "all.zip");
  await server.runCli(["export", archivePath]);
  const importFixture = await createTestFixture();
  expect(await importFixture.server.runCli(["import", archivePath])).toMatchObject({ status: 0 });
  await importFixture.client.sendFollowUp(answer, "Moved");
  expect(getLastRequestJson(importFixture.upstream)).toMatch(/Cite in APA.*walruses/);

  await client.fetchJson(`/api/projects/${id}`, { method: "DELETE" });
  await client.sendFollowUp(answer, "Still here");
  expect(getLastRequestJson(upstream)).not.toMatch(/APA|walruses/);
});
