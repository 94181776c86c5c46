import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "@/lib/core/config";

test("a relative DATA_DIR in .env is resolved against the directory of that file", () => {
  const homeDirectory = mkdtempSync(join(tmpdir(), "spchat-"));
  onTestFinished(() => rmSync(homeDirectory, { recursive: true }));
  writeFileSync(join(homeDirectory, ".env"), "DATA_DIR=./data\n");
  expect(loadConfig({}, join(homeDirectory, ".env"))).toMatchObject({
    dataDir: join(homeDirectory, "data"),
    backupDir: join(homeDirectory, "backups"),
  });
});
