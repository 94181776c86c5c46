import type { Definition, FootnoteDefinition, Nodes } from "mdast";
import { normalizeIdentifier } from "micromark-util-normalize-identifier";

type AnyDefinition = Definition | FootnoteDefinition;

const DEFINITION_PARENT_TYPES = ["root", "blockquote", "list", "listItem", "footnoteDefinition"];
const definitionCache = new WeakMap<Nodes, AnyDefinition[]>();

/**
 * Returns the link and footnote definitions in `node`. The result is cached per node, so finalized nodes are traversed
 * once.
 */
export function listDefinitions(node: Nodes): AnyDefinition[] {
  if (node.type === "definition") return [node];
  if (!("children" in node) || !DEFINITION_PARENT_TYPES.includes(node.type)) return [];
  let definitions = definitionCache.get(node);
  if (!definitions) {
    definitions = node.children.flatMap(listDefinitions);
    if (node.type === "footnoteDefinition") definitions.unshift(node);
    definitionCache.set(node, definitions);
  }
  return definitions;
}

const getLabel = ({ type, identifier }: AnyDefinition) =>
  (type === "definition" ? "" : "^") + normalizeIdentifier(identifier);

export function addDefinedLabels(nodes: Nodes[], labels: ReadonlySet<string>): ReadonlySet<string> {
  const definedLabels = nodes.flatMap(listDefinitions).map(getLabel);
  return definedLabels.length > 0 ? new Set([...labels, ...definedLabels]) : labels;
}

/**
 * Returns whether `source` may reference one of `labels`, with false positives but no false negatives. Only the first
 * word of a label is matched, because a label can span lines.
 */
export function containsAnyLabel(source: string, labels: string[]): boolean {
  if (!source.includes("[")) return false;
  const text = normalizeIdentifier(source).replaceAll("[ ", "[");
  return labels.some((label) => text.includes(label.includes(" ") ? (label.split(" ")[0] ?? "") : label));
}
