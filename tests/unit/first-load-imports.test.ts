import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";

/** Returns true if the module at `entryPath` imports TanStack Query, directly or through other static imports. */
async function importsTanStackQuery(entryPath) {
  const { metafile } = await build({
    absWorkingDir: join(import.meta.dirname, "../.."),
    entryPoints: [entryPath],
    bundle: true,
    write: false,
    metafile: true,
    packages: "external",
    loader: { ".css": "empty", ".module.css": "empty" },
    logLevel: "silent",
  });
  // Iterating over `paths` also visits the entries that the loop adds, so transitive imports are included.
  const paths = new Set([entryPath]);
  for (const path of paths)
    for (const dependency of metafile.inputs[path]?.imports ?? [])
      if (dependency.kind !== "dynamic-import") paths.add(dependency.path);
  return paths.has("@tanstack/react-query");
}

test.each([
  "app/layout.tsx",
  "src/features/shell/shell.tsx",
  "src/features/shell/sidebar.tsx",
  "src/features/message-list/message-list.tsx",
  "src/features/sign-in/sign-in.tsx",
])("%s loads without TanStack Query", async (entryPath) => {
  expect(await importsTanStackQuery(entryPath)).toBe(false);
});

test("the usage page loads TanStack Query", async () => {
  expect(await importsTanStackQuery("src/features/usage/usage-page.tsx")).toBe(true);
});
