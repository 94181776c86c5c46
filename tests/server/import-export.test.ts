import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import {
  buildChatGptChat,
  buildClaudeChat,
  readHistorySnapshot,
  runImport,
  buildLinearChatGptChat,
  START_SECONDS,
  createZip,
} from "../support/sample-exports";
import { createDocx, createPdf, createRotatedJpeg } from "../support/sample-files";
import { seedConversation } from "../support/seed";
import { hasSharedData, readSharedFile, SKIP_REASON_SUFFIX } from "../support/shared-data";
import { createTestFixture, createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

async function fetchConversationByTitle(title, { server, client } = fixture) {
  const [{ id }] = server.runSql("select id from conversations where title = ?", title);
  return client.fetchJson(`/api/conversations/${id}`);
}
const getMessageTexts = ({ messages }) => messages.map(({ text }) => text);

test("every shard is imported, and the count matches the list", async () => {
  const { server, client } = await createTestFixture();
  const createShard = (names) => names.map((name) => buildLinearChatGptChat(name, [`Ask ${name}`, `Answer ${name}`]));
  const files = ["conversations-000.json", "conversations-001.json", "conversations-002.json"];
  const { stdout, status } = await runImport(
    server,
    createZip({
      [files[0]]: createShard(["A", "B"]),
      [files[1]]: createShard(["C"]),
      "export_manifest.json": { version: 1, logical_files: { "conversations.json": { files, sharded: true } } },
      "user.json": { email: "someone@example.com" },
    }),
  );
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^Imported 3 conversations and 6 messages.*\n.*conversations-002.json is missing/),
  ]);
  expect((await client.fetchJson("/api/conversations")).conversations.map(({ title }) => title).sort()).toEqual([
    "A",
    "B",
    "C",
  ]);
  expect((await client.fetchJson("/api/search", { body: { query: "answer c" } })).hits).toHaveLength(1);
  expect((await client.fetchJson("/api/usage?range=all")).requests).toBe(0);
});

test("hidden nodes are excluded, model names are imported, and an invalid conversation does not abort the import", async () => {
  const userProfileContent = {
    content_type: "user_editable_context",
    user_profile: "Lives at 1 Secret Lane",
    parts: ["Secret Lane"],
  };
  const { stdout } = await runImport(fixture.server, [
    buildChatGptChat("Hidden", [
      ["s", null, "system", "Secret system text"],
      ["p", "s", "user", userProfileContent],
      ["q", "p", "user", "Weather?"],
      ["t", "q", "assistant", { content_type: "thoughts", thoughts: [{ summary: "Plan", content: "Look it up" }] }],
      ["a1", "t", "assistant", "Let me look."],
      ["call", "a1", "assistant", "Secret query", { recipient: "web" }],
      ["result", "call", "tool", "Secret page"],
      ["h", "result", "assistant", "Secret aside", { metadata: { is_visually_hidden_from_conversation: true } }],
      ["a2", "h", "assistant", "Sunny.", { metadata: { model_slug: "named-model" } }],
    ]),
    { title: "Broken", mapping: { a: { parent: null, message: "not a message" } } },
    buildChatGptChat("Looped", [
      ["a", "b", "user", "x"],
      ["b", "a", "assistant", "y"],
    ]),
    buildLinearChatGptChat("Default", ["Hi", "Hello"], { is_archived: true, is_starred: true }),
  ]);
  expect(stdout).toMatch(/^Imported 2 conversations.*2 problems:\n.*2, “Broken”.*\n.*3, “Looped”.*loop/);
  const hiddenNodesPage = await fetchConversationByTitle("Hidden");
  expect(hiddenNodesPage.messages).toMatchObject([
    { text: "Weather?", createdAt: (START_SECONDS + 121) * 1000 },
    {
      text: "Let me look.\n\nSunny.",
      generation: {
        modelName: "named-model",
        hasReasoning: true,
        importedFrom: "ChatGPT",
        cost: { confidence: "unknown" },
      },
    },
  ]);
  expect(JSON.stringify(readHistorySnapshot(fixture.server))).not.toContain("Secret");
  expect(await fetchConversationByTitle("Default")).toMatchObject({
    conversation: { archived: true, pinned: true, updatedAt: (START_SECONDS + 122) * 1000 },
    messages: [{}, { generation: { modelName: "house-model" } }],
  });
});

test("branches are rebuilt from parent links, and a second import adds only new messages", async () => {
  const { server, client } = fixture;
  const nodes = [
    ["q", null, "user", "Q"],
    ["a1", "q", "assistant", "First"],
    ["a2", "q", "assistant", "Second"],
    ["e", null, "user", "Q, edited"],
  ];
  const createParentField = (parentId) => ({ parent_message_uuid: parentId });
  const exportedChats = [
    buildChatGptChat("Forked", nodes, { current_node: "a1" }),
    buildClaudeChat("Retried", [
      ["q", "human", "Q", createParentField("00000000-0000-4000-8000-000000000000")],
      ["a", "assistant", " One", { ...createParentField("q"), content: [{ type: "of_next_year" }] }],
      ["b", "assistant", " Two", createParentField("q")],
    ]),
  ];
  await runImport(server, exportedChats);
  const historyAfterFirstImport = readHistorySnapshot(server);
  expect((await runImport(server, exportedChats)).stdout).toBe(
    "Imported 0 conversations and 0 messages. Already here: 2 conversations.\n",
  );
  expect(readHistorySnapshot(server)).toEqual(historyAfterFirstImport);
  const twoSiblings = { siblingIds: [expect.any(String), expect.any(String)] };
  expect((await fetchConversationByTitle("Forked")).messages).toMatchObject([
    { text: "Q", ...twoSiblings },
    { text: "First", ...twoSiblings },
  ]);
  expect((await fetchConversationByTitle("Retried")).messages).toMatchObject([
    { text: "Q" },
    { text: "Two", ...twoSiblings, generation: { modelName: "Claude" } },
  ]);

  const extendedChat = buildChatGptChat("Forked", [
    ...nodes,
    ["q2", "a2", "user", "More"],
    ["a3", "q2", "assistant", "Third"],
  ]);
  expect((await runImport(server, extendedChat)).stdout).toContain("2 messages. Added to 1 conversation.");
  const { conversation } = await fetchConversationByTitle("Forked");
  await client.sendAndWait("Go on", { conversationId: conversation.id, parentId: conversation.leafId });
  expect(fixture.upstream.calls.at(-1).body.messages.map(({ content }) => content)).toEqual([
    expect.stringContaining("Today's date"),
    "Q",
    "Second",
    "More",
    "Third",
    expect.stringMatching(/^<current_date>.*\n\nGo on$/),
  ]);
});

test("images, documents and citations are imported from both the old and the new export format", async () => {
  const generatedImage = await sharp({ create: { width: 64, height: 32, channels: 3, background: "teal" } })
    .webp()
    .toBuffer();
  const createImageContent = (assetPointer, ...textParts) => ({
    content_type: "multimodal_text",
    parts: [{ content_type: "image_asset_pointer", asset_pointer: assetPointer }, ...textParts],
  });
  const marker = "\uE200cite\uE202turn0search1\uE201";
  const citationMetadata = {
    content_references: [
      { matched_text: marker, type: "grouped_webpages", items: [{ url: "https://example.com/new", title: "New" }] },
    ],
    citations: [{ start_ix: 40, metadata: { url: "https://example.com/old", title: "Old" } }],
  };
  const { stdout } = await runImport(
    fixture.server,
    createZip({
      "Export/Conversations.JSON": `\uFEFF${JSON.stringify(
        {
          conversations: [
            buildChatGptChat("Media", [
              [
                "q",
                null,
                "user",
                createImageContent("file-service://file-Photo1", "Redraw"),
                {
                  metadata: {
                    attachments: [
                      { id: "file-Photo1", name: "trip.jpg" },
                      { id: "file-Gone", name: "lost.pdf" },
                    ],
                  },
                },
              ],
              ["t", "q", "tool", createImageContent("sediment://file_00ab")],
              [
                "a",
                "t",
                "assistant",
                `\uE203Done\uE204 by \uE200entity\uE202["people","Ada",0]\uE201${marker}, and before【3†source】.`,
                { metadata: citationMetadata },
              ],
            ]),
            buildClaudeChat("Blocks", [
              [
                "q",
                "human",
                "Read",
                {
                  attachments: [{ file_name: "notes.txt", extracted_content: "Walrus facts" }],
                  files: [{ file_name: "notes.txt" }],
                },
              ],
              [
                "a",
                "assistant",
                "flat and noisy",
                {
                  content: [
                    { type: "thinking", thinking: "Hmm" },
                    { type: "tool_use", name: "artifacts", input: { content: "print(1)", language: "python" } },
                    { type: "tool_result", content: [] },
                    { type: "text", text: "Here.", citations: [{ details: { url: "https://example.com/c" } }] },
                  ],
                },
              ],
            ]),
          ],
        },
        null,
        1,
      ).replaceAll("\n", "\r\n")}`,
      "Export/file-Photo1-trip.jpg": await createRotatedJpeg(),
      "Export/file_00ab.dat": generatedImage,
      "Export/conversation_asset_file_names.json": { "file_00ab.dat": "drawing.webp" },
      "__MACOSX/Export/._Conversations.JSON": "clutter",
    }),
  );
  expect(stdout).toContain("cannot be attached: 1 file.");
  const { messages } = await fetchConversationByTitle("Media");
  expect(messages).toMatchObject([
    { text: "Redraw\n\n(File not imported: lost.pdf)", files: [{ name: "trip.jpg", width: 300, height: 600 }] },
    {
      text: "Done by Ada[1], and before[2].",
      files: [{ name: "drawing.webp", width: 64 }],
      generation: { citations: [{ title: "New" }, { title: "Old" }] },
    },
  ]);
  expect(
    Buffer.from(await (await fixture.client.fetch(`/api/files/${messages[1].files[0].id}`)).arrayBuffer()),
  ).toEqual(generatedImage);
  expect((await fetchConversationByTitle("Blocks")).messages).toMatchObject([
    { text: "Read", files: [{ name: "notes.txt", kind: "text" }] },
    {
      text: "```python\nprint(1)\n```\n\nHere.",
      generation: { hasReasoning: true, citations: [{ url: "https://example.com/c" }] },
    },
  ]);
});

test.skipIf(!hasSharedData)(`the real samples import${SKIP_REASON_SUFFIX}`, async () => {
  const testFixture = await createTestFixture();
  const importOutputs = [];
  for (const name of ["chatgpt-2024-branches", "chatgpt-2024-web-citations", "claude-2025-content-blocks"])
    importOutputs.push((await runImport(testFixture.server, readSharedFile(`imports/${name}.json`))).stdout);
  expect(importOutputs).toEqual([
    "Imported 1 conversation and 11 messages.\n",
    "Imported 1 conversation and 2 messages.\n",
    "Imported 1 conversation and 10 messages. Left out as empty: 2 conversations.\n",
  ]);
  const [answer] = testFixture.server.runSql(
    "select text, citations from messages join generations using (id) where citations != '[]'",
  );
  expect(answer.text).toMatch(/^[^\uE200-\uE206]+\[1][^\uE200-\uE206]+$/);
  expect(testFixture.server.runSql("select 1 from generations where status = 'cancelled'")).toHaveLength(1);
});

test.for([
  ["is empty", ""],
  ["a .pdf file", createPdf("x")],
  ["a web page", "<!doctype html><p>chat"],
  ["not JSON", "name,age"],
  ["UTF-16", Buffer.from("\uFEFF[]", "utf16le")],
  ["an Office document", createZip({ "[Content_Types].xml": "<x/>", "word/document.xml": "<x/>" })],
  ["no conversations.json", createDocx("x")],
  ["damaged or incomplete", createZip({ "conversations.json": "[]" }).subarray(0, 60)],
  [
    "import conversations-000.zip",
    createZip({ "conversations-000.zip": createZip({}), "projects-000.zip": createZip({}) }),
  ],
  ["That part of a Claude export", createZip({ "users.json": [], "login_history.json": [] })],
  [
    "Download conversations-000.zip",
    { data_files: [{ filename: "conversations-000.zip", export_url: "https://example.com" }] },
  ],
  ["account details", [{ email_address: "someone@example.com" }]],
  ["JSON, but not conversations", [1, 2]],
  ["cut short", '[{"title": "x", "mapp'],
  ["nested too deeply", "[".repeat(20_000)],
  ["newer release", createZip({ "spchat.json": { format: "spchat", version: 99 }, "conversations.json": [] })],
])("an unsupported file is rejected with a specific error: %s", async ([expectedMessage, content]) => {
  const { status, output } = await runImport(fixture.server, content);
  expect([status, output.trim().split("\n")]).toEqual([1, [expect.stringContaining(expectedMessage)]]);
});

test("an oversized file is rejected, and an oversized conversation is skipped", async () => {
  const { server } = fixture;
  writeFileSync(join(server.homeDirectory, "sparse"), "[");
  truncateSync(join(server.homeDirectory, "sparse"), 10.1e9);
  expect((await server.runCli(["import", "sparse"])).output).toContain("limit of 10 GB");
  expect((await runImport(server, `[${" ".repeat(51e6)}]`)).output).toContain("over 50 MB");

  const oversizedChat = buildLinearChatGptChat("Huge", Array(60).fill("a line\n".repeat(125_000)));
  const { stdout } = await runImport(
    server,
    JSON.stringify([oversizedChat, buildLinearChatGptChat("After", ["a", "b"])]).replace(/]$/, ',{"title'),
  );
  expect(stdout).toMatch(/^Imported 1 conversation.*\n.*Conversation 1 was left out.*50 MB.*\n.*cut short/);
});

test("an extracted directory is imported, including a conversation 12,000 messages deep", async () => {
  mkdirSync(join(fixture.server.homeDirectory, "unzipped"));
  const texts = Array.from({ length: 12_000 }, (_, index) => `m${index}`);
  writeFileSync(
    join(fixture.server.homeDirectory, "unzipped/conversations.json"),
    JSON.stringify([buildLinearChatGptChat("Deep", texts)]),
  );
  await fixture.server.runCli(["import", "unzipped"]);
  expect(getMessageTexts(await fetchConversationByTitle("Deep"))).toEqual(texts.slice(-30));
});

test("a chunked upload with duplicate chunks is imported while an answer streams", async () => {
  const { server, client, upstream } = fixture;
  const upstreamCall = upstream.enqueueResponse({
    text: "Start ",
    pauseAt: "text",
    remainingText: "on ".repeat(300),
    deltasPerSecond: 60,
  });
  const answer = await (await client.send("Meanwhile")).waitForText("Start");
  const zip = createZip({
    "conversations.json": Array.from({ length: 1500 }, (_, index) =>
      buildLinearChatGptChat(`Bulk ${index}`, ["a", "b", "c", "d"]),
    ),
  });
  const id = randomUUID();
  const uploadChunk = (offset, end) =>
    client.fetch(`/api/import?id=${id}&offset=${offset}&size=${zip.length}`, { body: zip.subarray(offset, end) });
  const statuses = [];
  for (const range of [[0, 100], [200, 300], [100, 200], [100, 200], [200], [200]])
    statuses.push((await uploadChunk(...range)).status);
  expect(statuses).toEqual([200, 409, 200, 200, 200, 200]);

  (await upstreamCall).release();
  const fetchImportStatus = async () => (await client.fetchJson("/api/import")).state.status;
  // Each send is a read-then-write transaction that runs concurrently with the importer's writes.
  do expect((await client.sendAndWait("Between")).lastEvent.generation.status).toBe("completed");
  while ((await fetchImportStatus()) === "running");
  expect((await answer.waitForEnd()).text).toBe(`Start ${"on ".repeat(300)}`);
  expect((await client.fetchJson("/api/import")).state).toMatchObject({
    status: "done",
    report: { added: 1500, messages: 6000 },
  });
  expect(existsSync(join(server.dataDir, "importing"))).toBe(false);
});

async function createPopulatedFixture() {
  const testFixture = await createTestFixture();
  const { client, upstream } = testFixture;
  const files = [
    await client.uploadFile("trip.jpg", await createRotatedJpeg()),
    await client.uploadFile("notes.txt", "Walrus"),
  ];
  void upstream.enqueueResponse({
    text: "Look\n\n```js\nopen",
    reasoning: "Thinking",
    finishReason: "length",
    lastDelta: {
      annotations: [{ type: "url_citation", url_citation: { url: "https://example.com/a b", title: "A *site*" } }],
    },
  });
  const firstAnswer = await client.sendAndWait("# Files <b>", {
    files,
    model: MODELS.horizon,
    options: { instructions: "Be brief" },
  });
  const secondAnswer = await client.regenerate(firstAnswer, MODELS.sage);
  await client.fetchJson(`/api/messages/${firstAnswer.id}/show`, { method: "POST" });
  await client.sendFollowUp(firstAnswer, "And then?");
  await client.fetchJson(`/api/messages/${secondAnswer.id}/fork`, { body: { conversationId: randomUUID() } });
  await client.fetchJson(`/api/messages/${firstAnswer.id}`, { method: "PATCH", body: { pinned: true } });
  testFixture.server.runSql(
    "insert into summaries values (?, ?, 1, 'Swift', 'So far')",
    firstAnswer.id,
    firstAnswer.request.conversationId,
  );
  await client.fetchJson(`/api/conversations/${(await client.sendAndWait("Deleted words")).request.conversationId}`, {
    method: "DELETE",
  });
  await client.updateSettings({
    instructions: "From the archive",
    memory: [{ id: randomUUID(), text: "A note" }],
    dailyCapUsd: 5,
  });
  await client.fetchJson("/api/models/marks", { method: "PATCH", body: { modelId: MODELS.sage, favorite: true } });
  return { ...testFixture, firstAnswer, files };
}

test("an exported archive round-trips the message trees, files and ledger, and contains no secret", async () => {
  const [sourceFixture, targetFixture] = await Promise.all([createPopulatedFixture(), createTestFixture()]);
  await targetFixture.client.updateSettings({ dailyCapUsd: 1 });
  const httpArchive = Buffer.from(await (await sourceFixture.client.fetch("/api/export")).arrayBuffer());
  const cliArchive = readFileSync((await sourceFixture.server.runCli(["export"])).stdout.trim());
  expect((await runImport(targetFixture.server, httpArchive)).stdout).toBe(
    "Imported 2 conversations and 7 messages.\n",
  );
  expect((await runImport(targetFixture.server, cliArchive)).stdout).toContain("Already here: 2");
  expect(readHistorySnapshot(targetFixture.server)).toEqual(readHistorySnapshot(sourceFixture.server));
  for (const { id } of sourceFixture.files)
    expect(readFileSync(join(targetFixture.server.dataDir, "uploads", id))).toEqual(
      readFileSync(join(sourceFixture.server.dataDir, "uploads", id)),
    );
  await expect
    .poll(() => targetFixture.client.fetchJson("/api/workspace"))
    .toMatchObject({
      settings: { instructions: "From the archive", memory: [{ text: "A note" }], dailyCapUsd: 1 },
      marks: expect.arrayContaining([expect.objectContaining({ modelId: MODELS.sage, favorite: true })]),
    });
  const archiveText = Object.values(unzipSync(cliArchive))
    .map((bytes) => Buffer.from(bytes).toString())
    .join();
  expect(archiveText).not.toMatch(/Deleted words|argon2|sk-or-|token_?hash/i);
});

test("one conversation exports as Markdown, and as JSON that restores it after deletion", async () => {
  const { client, server, firstAnswer } = await createPopulatedFixture();
  const path = `/api/conversations/${firstAnswer.request.conversationId}`;
  const markdown = await (await client.fetch(`${path}/export`)).text();
  expect(markdown).toMatch(
    /^# \\# Files \\<b\\>\n\n## You\n[^]*Files: trip.jpg, notes.txt\n\n## Atlas: Horizon Pro\n\n_.* UTC · \$0\.\d+ · cut off_/,
  );
  expect(markdown).toContain("```js\nopen\n```\n\nSources:\n\n1. A \\*site\\* <https://example.com/a%20b>\n\n## You");

  const json = await (await client.fetch(`${path}/export?format=json`)).text();
  const originalHistory = readHistorySnapshot(server);
  await client.fetchJson(path, { method: "DELETE" });
  server.runSql("update conversations set deleted_at = 1 where deleted_at is not null");
  await server.restart();
  await expect.poll(() => server.runSql("select 1 from conversations")).toHaveLength(1);
  await runImport(server, json);
  expect(readHistorySnapshot(server)).toEqual(originalHistory);
});

test("an image missing from the first import is attached by a second import", async () => {
  const content = {
    content_type: "multimodal_text",
    parts: [{ content_type: "image_asset_pointer", asset_pointer: "file-service://file-Late" }, "See"],
  };
  const chats = [buildChatGptChat("Late", [["q", null, "user", content]])];
  await runImport(fixture.server, chats);
  const zip = createZip({ "conversations.json": chats, "file-Late-a.jpg": await createRotatedJpeg(90, 40) });
  expect((await runImport(fixture.server, zip)).stdout).toContain("Added to 1");
  expect((await fetchConversationByTitle("Late")).messages).toMatchObject([{ text: "See", files: [{ width: 40 }] }]);
});

test("sources are numbered across the steps of an answer, and an empty prompt prevents two answers from being merged", async () => {
  const marker = "\uE200cite\uE202turn0\uE201";
  const createCitationFields = (name) => ({
    metadata: { content_references: [{ matched_text: marker, url: `https://example.com/${name}` }] },
  });
  await runImport(fixture.server, [
    buildChatGptChat("Steps", [
      ["q", null, "user", "Q"],
      ["a", "q", "assistant", `A${marker}`, createCitationFields("a")],
      ["b", "a", "assistant", `B${marker}`, createCitationFields("b")],
    ]),
    buildClaudeChat("Blank", [
      ["q", "human", "Q"],
      ["a", "assistant", "One"],
      ["e", "human", ""],
      ["b", "assistant", "Two"],
    ]),
  ]);
  expect([
    getMessageTexts(await fetchConversationByTitle("Steps")),
    getMessageTexts(await fetchConversationByTitle("Blank")),
  ]).toEqual([
    ["Q", "A[1]\n\nB[2]"],
    ["Q", "One", "", "Two"],
  ]);
});

test("a conversation larger than the import's per-item size limit round-trips through the archive", async () => {
  const [sourceFixture, targetFixture] = await Promise.all([createTestFixture(), createTestFixture()]);
  seedConversation(sourceFixture.server, "Vast", Array(30).fill(`x${"\n".repeat(950_000)}`));
  const { stdout } = await targetFixture.server.runCli([
    "import",
    (await sourceFixture.server.runCli(["export"])).stdout.trim(),
  ]);
  expect(stdout).toBe("Imported 1 conversation and 30 messages.\n");
  expect(isDeepStrictEqual(readHistorySnapshot(targetFixture.server), readHistorySnapshot(sourceFixture.server))).toBe(
    true,
  );
});

test("an import interrupted by a restart resumes automatically", async () => {
  const { server, client } = await createTestFixture();
  const zip = createZip({
    "conversations.json": Array.from({ length: 3000 }, (_, index) =>
      buildLinearChatGptChat(`Bulk ${index}`, ["a", "b"]),
    ),
  });
  await client.fetchJson(`/api/import?id=${randomUUID()}&offset=0&size=${zip.length}`, { body: zip });
  await server.restart("SIGTERM");
  await expect.poll(async () => (await client.fetchJson("/api/import")).state.status).toBe("done");
  expect(server.runSql("select 1 from conversations where deleted_at is null")).toHaveLength(3000);
});

test("an export reports missing files, and an import reports items that exceed a limit", async () => {
  const [sourceFixture, targetFixture] = await Promise.all([createPopulatedFixture(), createTestFixture()]);
  rmSync(join(sourceFixture.server.dataDir, "uploads", sourceFixture.files[0].id));
  const { stdout, output } = await sourceFixture.server.runCli(["export"]);
  const archive = readFileSync(stdout.trim());
  expect(output).toContain("The archive lacks 1 file");
  expect(Buffer.from(unzipSync(archive)["missing-files.txt"]).toString()).toBe(sourceFixture.files[0].name);
  await targetFixture.client.updateSettings({
    memory: Array.from({ length: 100 }, () => ({ id: randomUUID(), text: "Held" })),
  });
  expect((await runImport(targetFixture.server, archive)).output).toContain(
    "memory notes is full at 100, with 1 left out",
  );
});

test("a canvas is imported with its updates", async () => {
  const createCanvasCall = (name, input) => [
    { content_type: "code", text: JSON.stringify(input) },
    { recipient: `canmore.${name}_textdoc` },
  ];
  await runImport(fixture.server, [
    buildChatGptChat("Canvas", [
      ["q", null, "user", "Write"],
      ["c", "q", "assistant", ...createCanvasCall("create", { type: "code/python", content: "x = 1" })],
      ["t", "c", "tool", "Created"],
      ["a", "t", "assistant", "Done"],
      ["r", "a", "user", "Change"],
      ["u", "r", "assistant", ...createCanvasCall("update", { updates: [{ pattern: ".*", replacement: "x = 2" }] })],
    ]),
  ]);
  expect(getMessageTexts(await fetchConversationByTitle("Canvas"))).toEqual([
    "Write",
    "```python\nx = 1\n```\n\nDone",
    "Change",
    "```\nx = 2\n```",
  ]);
});
