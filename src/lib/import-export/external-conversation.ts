import { hash } from "node:crypto";
import { MAX_TITLE_CHARACTERS, deriveTitleFromPrompt, type Role } from "@/protocol/conversation";
import type { Citation } from "@/protocol/generation";
import type { ImportSource } from "@/protocol/import-export";
import { sanitizeText } from "../db/sanitize-text";
import { AppError } from "../core/errors";
import { MAX_TIMESTAMP_MS, type ExternalFile, type IncomingConversation, type IncomingMessage } from "./export-format";

/** The visible content of one node of an external export. */
export interface MessageFragment {
  role: Role;
  /** May contain placeholders from `createCitationPlaceholder`. */
  text: string;
  reasoning?: string;
  files?: ExternalFile[];
  citations?: Citation[];
  model?: string;
  stopReason?: "stopped" | "length";
  createdAt?: number;
}

interface ExternalNode {
  key: string;
  parentKey: string | undefined;
  /** The node's visible content, or undefined if the node is hidden. */
  fragment?: MessageFragment;
}

export interface ExternalConversation {
  source: ImportSource;
  providerName: string;
  key: string;
  title: string | undefined;
  createdAt: number | undefined;
  updatedAt: number | undefined;
  pinned?: boolean;
  archived?: boolean;
  /** The key of the active leaf node. Defaults to the newest node. */
  currentKey?: string;
  nodes: ExternalNode[];
}

/**
 * Returns a deterministic UUID for `key`, so that a repeated import adds no duplicates. A message id shares its first 8
 * characters with `conversationId`, so that a conversation's rows are adjacent in each index.
 */
function computeStableId(key: string, conversationId = ""): string {
  const hexDigits = conversationId.slice(0, 8) + hash("sha256", conversationId + key);
  return hexDigits.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-a$4-$5");
}

/** Returns a placeholder for `url`, which `numberCitations` replaces once the answer's fragments are merged. */
export const createCitationPlaceholder = (url: string) => `\uE210${url}\uE211`;

const listUniqueCitations = ({ citations }: MessageFragment) => [
  ...new Map(citations?.map((citation) => [citation.url, citation])).values(),
];

function numberCitations(fragment: MessageFragment): string {
  const urls = listUniqueCitations(fragment).map(({ url }) => url);
  return fragment.text.replace(/\uE210([^\uE211]*)\uE211/g, (placeholder, url: string) =>
    urls.includes(url) ? `[${urls.indexOf(url) + 1}]` : placeholder,
  );
}

const toValidTimestamp = (timeMs: number | undefined) =>
  timeMs !== undefined && timeMs > 0 && timeMs <= MAX_TIMESTAMP_MS ? Math.round(timeMs) : undefined;
const hasVisibleContent = (fragment: MessageFragment) =>
  Boolean(fragment.text.trim() || fragment.reasoning?.trim() || fragment.files?.length);
const joinParagraphs = (...texts: (string | undefined)[]) => texts.filter((text) => text?.trim()).join("\n\n");

/** A visible node, merged with the preceding fragments of the same answer. */
interface MergedNode {
  key: string;
  fragment: MessageFragment & { createdAt: number };
  /** The preceding message. */
  parent: MergedNode | undefined;
  /**
   * Whether a separate message follows this node. If false and `isContinued` is true, the node is only a prefix of a
   * longer answer.
   */
  hasChildMessage: boolean;
  isContinued: boolean;
}

function mergeFragments(previousFragment: MessageFragment, nextFragment: MessageFragment): MessageFragment {
  return {
    ...nextFragment,
    text: joinParagraphs(previousFragment.text, nextFragment.text),
    reasoning: joinParagraphs(previousFragment.reasoning, nextFragment.reasoning),
    files: [...(previousFragment.files ?? []), ...(nextFragment.files ?? [])],
    citations: [...(previousFragment.citations ?? []), ...(nextFragment.citations ?? [])],
    model: nextFragment.model ?? previousFragment.model,
    createdAt: previousFragment.createdAt,
  };
}

/**
 * Builds the message tree from the nodes' `parentKey` links. Parents precede their children, and siblings are sorted
 * oldest first.
 */
function buildMergedNodes(
  { nodes, currentKey }: ExternalConversation,
  startedAt: number,
): { mergedNodes: MergedNode[]; activeNode?: MergedNode } {
  const nodesByKey = new Map(nodes.map((node) => [node.key, node]));
  const childrenByParentKey = Map.groupBy(nodesByKey.values(), (node) => nodesByKey.get(node.parentKey ?? "")?.key);

  // A blank prompt is retained if it is the only separator between two answers.
  const isAnswerSeparator = ({ key, fragment }: ExternalNode, previousNode: MergedNode | undefined) =>
    fragment?.role === "user" &&
    previousNode?.fragment.role === "assistant" &&
    childrenByParentKey.get(key)?.some((child) => child.fragment && hasVisibleContent(child.fragment));

  const mergedNodes: MergedNode[] = [];
  let activeNode: MergedNode | undefined;
  // Traverses breadth-first by appending to `queue` during iteration, because recursion would overflow the stack on a
  // long conversation.
  const queue: [ExternalNode, MergedNode | undefined][] = (childrenByParentKey.get(undefined) ?? []).map((node) => [
    node,
    undefined,
  ]);
  for (const [node, previousNode] of queue) {
    const { key, fragment } = node;
    let mergedNode = previousNode;
    if (fragment && (hasVisibleContent(fragment) || isAnswerSeparator(node, previousNode))) {
      const continuedNode =
        fragment.role === "assistant" && previousNode?.fragment.role === "assistant" ? previousNode : undefined;
      const mergedFragment = continuedNode ? mergeFragments(continuedNode.fragment, fragment) : fragment;
      const createdAt = toValidTimestamp(mergedFragment.createdAt) ?? previousNode?.fragment.createdAt ?? startedAt;
      mergedNode = {
        key,
        fragment: { ...mergedFragment, createdAt },
        parent: continuedNode ? continuedNode.parent : previousNode,
        hasChildMessage: false,
        isContinued: false,
      };
      if (continuedNode) continuedNode.isContinued = true;
      else if (previousNode) previousNode.hasChildMessage = true;
      mergedNodes.push(mergedNode);
    }
    if (key === currentKey) activeNode = mergedNode;
    for (const child of childrenByParentKey.get(key) ?? []) queue.push([child, mergedNode]);
  }
  if (queue.length < nodesByKey.size) throw new AppError("INVALID_REQUEST", "Its messages are linked in a loop.");

  const depths = new Map<MergedNode | undefined, number>();
  for (const mergedNode of mergedNodes) depths.set(mergedNode, (depths.get(mergedNode.parent) ?? 0) + 1);
  const messageNodes = mergedNodes.filter(
    (mergedNode) => mergedNode.hasChildMessage || !mergedNode.isContinued || mergedNode === activeNode,
  );
  messageNodes.sort(
    (a, b) => (depths.get(a) ?? 0) - (depths.get(b) ?? 0) || a.fragment.createdAt - b.fragment.createdAt,
  );
  return { mergedNodes: messageNodes, activeNode };
}

function buildGeneration(
  { source, providerName }: ExternalConversation,
  fragment: MergedNode["fragment"],
): IncomingMessage["generation"] {
  const model = sanitizeText(fragment.model ?? source);
  return {
    originId: null,
    error: null,
    firstTokenMs: null,
    reasoningMs: null,
    durationMs: null,
    notes: [],
    status: fragment.stopReason === "stopped" ? "cancelled" : "completed",
    finishReason: fragment.stopReason === "stopped" ? null : (fragment.stopReason ?? "stop"),
    openrouterModelId: model,
    modelName: model,
    provider: providerName,
    createdAt: fragment.createdAt,
    citations: listUniqueCitations(fragment),
    reasoning: sanitizeText(fragment.reasoning ?? ""),
    importedFrom: source,
  };
}

/**
 * Converts `externalConversation` to the import format. Drops hidden nodes, and merges consecutive assistant nodes into
 * one message.
 */
export function convertExternalConversation(externalConversation: ExternalConversation): IncomingConversation {
  const { source, key, pinned = false, archived = false } = externalConversation;
  const firstMessageTime = externalConversation.nodes
    .map(({ fragment }) => toValidTimestamp(fragment?.createdAt))
    .find(Boolean);
  const createdAt = toValidTimestamp(externalConversation.createdAt) ?? firstMessageTime ?? Date.now();
  const { mergedNodes, activeNode } = buildMergedNodes(externalConversation, createdAt);
  const newestNode = mergedNodes.reduce<MergedNode | undefined>(
    (latestNode, mergedNode) =>
      latestNode && latestNode.fragment.createdAt > mergedNode.fragment.createdAt ? latestNode : mergedNode,
    undefined,
  );
  const updatedAt = toValidTimestamp(externalConversation.updatedAt) ?? newestNode?.fragment.createdAt ?? createdAt;

  let leaf = activeNode ?? newestNode;
  // Timestamps can be equal or out of order, so the newest node may have descendants. Descends to a leaf.
  if (!activeNode) for (const mergedNode of mergedNodes) if (mergedNode.parent === leaf) leaf = mergedNode;
  const activePath = new Set<MergedNode>();
  for (let mergedNode = leaf; mergedNode; mergedNode = mergedNode.parent) activePath.add(mergedNode);

  const id = computeStableId(`${source} ${key}`);
  const messageIds = new Map<MergedNode | undefined, string>(
    mergedNodes.map((mergedNode) => [mergedNode, computeStableId(mergedNode.key, id)]),
  );
  const messages = mergedNodes.map((mergedNode): IncomingMessage => {
    const { fragment } = mergedNode;
    return {
      id: messageIds.get(mergedNode) ?? "",
      parentId: messageIds.get(mergedNode.parent) ?? null,
      role: fragment.role,
      text: sanitizeText(numberCitations(fragment)),
      createdAt: fragment.createdAt,
      chosenAt: activePath.has(mergedNode)
        ? Math.max(updatedAt, newestNode?.fragment.createdAt ?? 0) + 1
        : fragment.createdAt,
      pinned: false,
      files: fragment.files ?? [],
      generation: fragment.role === "assistant" ? buildGeneration(externalConversation, fragment) : undefined,
    };
  });

  const title =
    externalConversation.title?.trim().slice(0, MAX_TITLE_CHARACTERS) || deriveTitleFromPrompt(messages[0]?.text ?? "");
  return {
    id,
    title: sanitizeText(title),
    titled: true,
    options: {},
    pinned,
    archived,
    createdAt,
    updatedAt,
    messages,
    importedFrom: source,
    leafId: messageIds.get(leaf) ?? null,
    // External model names do not match catalog ids, so the next prompt uses the default model.
    modelId: null,
    modelName: sanitizeText([...activePath].find(({ fragment }) => fragment.model)?.fragment.model ?? source),
  };
}
