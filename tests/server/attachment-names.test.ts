import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const uploadDuplicateFiles = async () => [
  await fixture.client.uploadFile("b.txt", "Same bytes"),
  await fixture.client.uploadFile("a.txt", "Same bytes"),
];
const listFileNames = (files) => files.map(({ name }) => name);

test("a message and its fork preserve two attachments with identical content and different names, in order", async () => {
  const { client, upstream } = fixture;
  const answer = await client.sendAndWait("Compare", { files: await uploadDuplicateFiles() });
  await client.regenerate(answer);
  expect(upstream.calls.at(-1).prompt).toMatch(/b\.txt.*a\.txt/s);
  const forkPage = await client.fetchJson(`/api/messages/${answer.id}/fork`, {
    body: { conversationId: randomUUID() },
  });
  for (const { messages } of [await client.getConversation(answer), forkPage])
    expect(listFileNames(messages[0].files)).toEqual(["b.txt", "a.txt"]);
});

test("a project stores identical content under two file names, and removes one by name", async () => {
  const id = randomUUID();
  await fixture.client.fetchJson("/api/projects", { body: { id, name: "Thesis" } });
  const updateProject = (body) => fixture.client.fetchJson(`/api/projects/${id}`, { method: "PATCH", body });
  const [firstFile, secondFile] = await uploadDuplicateFiles();
  await updateProject({ addFiles: [firstFile] });
  expect(listFileNames((await updateProject({ addFiles: [secondFile] })).files)).toEqual(["b.txt", "a.txt"]);
  expect(listFileNames((await updateProject({ removeFileId: firstFile.id, removeFileName: "b.txt" })).files)).toEqual([
    "a.txt",
  ]);
});
