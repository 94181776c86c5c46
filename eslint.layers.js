import { readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * The entries of each directory, lowest layer first. An entry imports only from lower layers of its table, so entries
 * of one layer do not import each other and no cycle can form.
 */
const LAYERS = {
  "src/lib": [
    ["core"],
    ["db", "gateway", "api-formats", "processes"],
    ["openrouter", "ollama", "auth", "settings", "conversations", "search"],
    ["files", "catalog", "usage", "recordings", "push"],
    ["projects", "model-client", "backup"],
    ["context", "agent-proxy", "import-export"],
    ["generations", "xray"],
    ["chat"],
    ["summarization", "notifications"],
    ["app.ts", "workers"],
    ["http"],
  ],
  "src/cli": [["support"], ["commands", "server", "agents"], ["deploy"], ["doctor"], ["main.ts"]],
  "src/client": [["core"], ["storage", "routing"], ["api"], ["stores"], ["actions"], ["sync"]],
  "src/features": [
    ["install", "layout", "sharing"],
    ["attachments", "editors", "import-export", "markdown", "usage"],
    ["conversation-list", "models", "options"],
    ["message", "search", "settings", "sign-in", "xray"],
    ["composer"],
    ["message-list", "projects"],
    ["shell"],
  ],
};

/** The top-level directories that each top-level directory may import from. */
const ALLOWED_IMPORTS = {
  "src/protocol": [],
  "src/worker": ["src/protocol"],
  "src/ui": ["src/protocol"],
  "src/client": ["src/protocol"],
  "src/features": ["src/ui", "src/client", "src/protocol"],
  "src/lib": ["src/protocol"],
  "src/cli": ["src/lib", "src/protocol"],
  app: ["src/features", "src/ui", "src/client", "src/lib", "src/protocol"],
};

/** Throws if `directory` has an entry that `layers` omits, since no zone would restrict its imports. */
function assertEntriesListed(directory, layers) {
  const unlistedEntries = readdirSync(join(import.meta.dirname, directory)).filter(
    (entry) => !entry.startsWith(".") && !layers.flat().includes(entry),
  );
  if (unlistedEntries.length > 0)
    throw new Error(`Add ${unlistedEntries.join(", ")} to LAYERS["${directory}"] in eslint.layers.js.`);
}

function createLayerZones([directory, layers]) {
  assertEntriesListed(directory, layers);
  return layers.flatMap((entries, layerIndex) =>
    entries.map((entry) => ({
      target: `${directory}/${entry}`,
      from: directory,
      except: [entry, ...layers.slice(0, layerIndex).flat()],
      message: `${directory}/${entry} is in layer ${layerIndex}, and may import only from lower layers.`,
    })),
  );
}

function createTopLevelZone([target, allowedDirectories]) {
  return {
    target,
    from: ".",
    except: [target, ...allowedDirectories, "node_modules"],
    message: `${target} may import only from: ${[target, ...allowedDirectories].join(", ")}.`,
  };
}

/** Returns the `zones` option of `import/no-restricted-paths`. */
export function createImportZones() {
  return [
    ...Object.entries(ALLOWED_IMPORTS).map(createTopLevelZone),
    ...Object.entries(LAYERS).flatMap(createLayerZones),
  ];
}
