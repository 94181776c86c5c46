import { getAtPath, getArrayAtPath, getStringAtPath } from "@/protocol/json";
import { isSearchTool, listTools } from "./forwarded-search";

// Matches the tools that the client executes, which cost only their tokens. A tool without a `type` is a client tool.
const CLIENT_TOOL_TYPE =
  /^(|function|custom|namespace|tool_search|local_shell|apply_patch|clock|computer|computer_use_preview|(bash|text_editor|computer|memory)_\d+)$/;
const PRICED_PLUGIN_ID = /^(web|file-parser|context-compression|response-healing|moderation|[\w-]+-router)$/;
const STANDARD_SERVICE_TIER = /^(|auto|default|standard|standard_only|flex)$/;
const PRICED_CACHE_LIFETIME = /^(|5m|30m|1h)$/;
// Members that add a stored prompt, remote tools or a search without a limit.
const UNPRICED_MEMBERS = ["preset", "prompt", "mcp_servers", "web_search_options"];
const MAX_NAME_CHARACTERS = 100;

const isClientTool = (tool: unknown) =>
  CLIENT_TOOL_TYPE.test(getStringAtPath(tool, "type")) ||
  (getStringAtPath(tool, "type") === "shell" && getStringAtPath(tool, "environment", "type") === "local");

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined && value !== null);

/** Returns a description of the first feature of `request` whose cost the catalog's prices do not bound. */
export function findUnpricedFeature(
  request: unknown,
  prompt: { cacheLifetimes: Set<string>; unpricedPartType?: string },
): string | undefined {
  const contextEdits = [
    ...getArrayAtPath(request, "context_management"),
    ...getArrayAtPath(request, "context_management", "edits"),
  ];
  const features: [label: string, names: string[]][] = [
    [
      "server tool",
      listTools(request).flatMap((tool) =>
        isClientTool(tool) || isSearchTool(tool) ? [] : getStringAtPath(tool, "type"),
      ),
    ],
    [
      "plugin",
      getArrayAtPath(request, "plugins")
        .flatMap((plugin) => (getAtPath(plugin, "enabled") === false ? [] : getStringAtPath(plugin, "id")))
        .filter((id) => !PRICED_PLUGIN_ID.test(id)),
    ],
    ["service tier", [getStringAtPath(request, "service_tier")].filter((tier) => !STANDARD_SERVICE_TIER.test(tier))],
    ["speed", [getStringAtPath(request, "speed")].filter((speed) => speed && speed !== "standard")],
    ["cache lifetime", [...prompt.cacheLifetimes].filter((ttl) => !PRICED_CACHE_LIFETIME.test(ttl))],
    [
      "context edit",
      contextEdits.map((edit) => getStringAtPath(edit, "type")).filter((type) => type.startsWith("compact")),
    ],
    ["output modality", getArrayAtPath(request, "modalities").includes("audio") ? ["audio"] : []],
    ["content type", prompt.unpricedPartType ? [prompt.unpricedPartType] : []],
    ["parameter", UNPRICED_MEMBERS.filter((name) => isSet(getAtPath(request, name)))],
  ];
  return features.flatMap(([label, names]) =>
    names.map((name) => `The ${label} "${name.slice(0, MAX_NAME_CHARACTERS)}"`),
  )[0];
}
