import { join } from "node:path";
import { ESLint } from "eslint";
import typescript from "typescript-eslint";
import { expect, test } from "vitest";

const ROOT_DIRECTORY = join(import.meta.dirname, "../..");

// The linted files exist only in memory, so the rules that need the compiler's project are disabled.
const eslint = new ESLint({
  cwd: ROOT_DIRECTORY,
  overrideConfig: [typescript.configs.disableTypeChecked, { rules: { "import/no-cycle": "off" } }],
});

async function listViolatedRules(directory, source) {
  const [{ messages }] = await eslint.lintText(source, { filePath: join(ROOT_DIRECTORY, directory, "sample.ts") });
  return messages.map(({ ruleId }) => ruleId);
}

const LAYER_RULE = "import/no-restricted-paths";
const SYNTAX_RULE = "no-restricted-syntax";

test.for([
  ["a downward import", "src/lib/chat", 'import "../db/database";', []],
  ["an upward import", "src/lib/db", 'import "../chat/prompt-service";', [LAYER_RULE]],
  ["an import within a layer", "src/lib/usage", 'import "../files/file-store";', [LAYER_RULE]],
  ["an upward type import", "src/lib/chat", 'export type { App } from "../app";', [LAYER_RULE]],
  ["an upward dynamic import", "src/client/api", 'await import("../sync/live-sync");', [LAYER_RULE]],
  ["an upward import by alias", "src/features/markdown", 'import "@/features/shell/shell";', [LAYER_RULE]],
  ["an upward style sheet import", "src/features/markdown", 'import "../message/message.module.css";', [LAYER_RULE]],
  ["a server import in the browser", "src/client/api", 'import "@/lib/core/config";', [LAYER_RULE]],
  ["an inline import type", "src/lib/db", 'export type App = import("../app").App;', [SYNTAX_RULE]],
  ["a development package in the server", "src/lib/files", 'import "fflate";', ["import/no-extraneous-dependencies"]],
  ["a comma expression", "tests", "export const run = (a, b) => (a(), b());", [SYNTAX_RULE]],
  ["an increment in a condition", "tests", "export const run = (count) => (count++ > 1 ? 1 : 0);", [SYNTAX_RULE]],
  ["a mutation in a predicate", "tests", "export const run = (a, b) => a.filter((id) => b.add(id));", [SYNTAX_RULE]],
])("the lint result for %s in %s", { timeout: 60_000 }, async ([, directory, source, expectedRules]) => {
  expect(await listViolatedRules(directory, source)).toEqual(expectedRules);
});
