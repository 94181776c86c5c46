import type { Nodes, Root, RootContent } from "mdast";
import type { Construct, Extension } from "micromark-util-types";
import remarkCjkFriendly from "remark-cjk-friendly/parseOnly";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { AUTOLINK_CONSTRUCTS, REPLACED_AUTOLINKS, trimDetectedLink } from "./autolinks";
import { BLOCK_MATH_CONSTRUCTS, splitAtCloser } from "./block-math";
import { toCharacterCode } from "./character-codes";
import { directiveFence } from "./directive-fence";
import { allowedTag, detailsLine, pairInlineTags } from "./html-tags";
import { INLINE_MATH_CONSTRUCTS } from "./inline-math";
import { ENVIRONMENT_OPENER } from "./math-environments";
import { ORDERED_LIST_CONSTRUCTS } from "./nested-bullets";
import { currentParse } from "./source-line";
import { TABLE_CONSTRUCTS } from "./tables";

declare module "mdast" {
  interface Data {
    /** Set on an `inlineMath` node that is rendered in display mode, on a separate line. */
    display?: boolean;
    /** Set on a display formula without its closing delimiter, and on a code block that is still streaming. */
    isUnclosed?: boolean;
    /** Set on a streaming code block whose last line has ended. */
    isLastLineComplete?: boolean;
    /** Set on a display formula: the nodes that follow its closing delimiter on the same line. */
    trailingNodes?: RootContent[];
  }
}

/** Construct that never matches. It registers the labels defined in other segments of the answer with the parser. */
const labelRegistrationConstruct: Construct = {
  tokenize(_effects, _ok, nok) {
    for (const label of currentParse.labels.splice(0)) {
      if (label.startsWith("^")) (this.parser.gfmFootnotes ??= []).push(label.slice(1));
      else this.parser.defined.push(label);
    }
    return nok;
  },
};

const CHAT_SYNTAX: Extension = {
  // HTML parsing is disabled, so that `List<String>` is literal text.
  disable: { null: ["htmlFlow", "htmlText", "mathFlow", "mathText", "table", ...REPLACED_AUTOLINKS] },
  document: { ...ORDERED_LIST_CONSTRUCTS, null: labelRegistrationConstruct },
  flow: {
    ...BLOCK_MATH_CONSTRUCTS,
    [toCharacterCode("<")]: detailsLine,
    [toCharacterCode(":")]: directiveFence,
    null: TABLE_CONSTRUCTS,
  },
  text: { ...INLINE_MATH_CONSTRUCTS, ...AUTOLINK_CONSTRUCTS, [toCharacterCode("<")]: allowedTag },
};

const processor = unified()
  .use(remarkParse)
  // A single tilde means "approximately" or a range, not strikethrough.
  .use(remarkGfm, { singleTilde: false })
  // remark-math only builds the nodes. `CHAT_SYNTAX` replaces its tokenizers.
  .use(remarkMath)
  .use(remarkCjkFriendly)
  .use(function () {
    this.data().micromarkExtensions?.push(CHAT_SYNTAX);
  });

const MAX_DEPTH = 60;

export const getStartOffset = (node: Nodes) => node.position?.start.offset ?? -1;
export const getEndOffset = (node: Nodes) => node.position?.end.offset ?? -1;

const PHRASING_PARENT_TYPES = [
  "paragraph",
  "heading",
  "tableCell",
  "emphasis",
  "strong",
  "delete",
  "link",
  "linkReference",
] as const;

const isPhrasingParent = (node: Nodes): node is Extract<Nodes, { type: (typeof PHRASING_PARENT_TYPES)[number] }> =>
  PHRASING_PARENT_TYPES.some((type) => type === node.type);

function postprocessNode(node: Nodes, source: string, depth: number): void {
  if (depth > MAX_DEPTH) throw new RangeError(`Markdown nesting depth ${depth} exceeds the limit of ${MAX_DEPTH}.`);
  if (node.type === "inlineMath") {
    const nodeSource = source.slice(getStartOffset(node), getEndOffset(node));
    const environment = ENVIRONMENT_OPENER.exec(nodeSource)?.[0];
    if (environment) node.value = `${environment}${node.value}${environment.replace("begin", "end")}`;
    node.data = { display: /^(?:\$\$|\\\[|\\begin\{(?!\w*(?:matrix|cases|array)))/.test(nodeSource) };
  }
  if (isPhrasingParent(node)) node.children = pairInlineTags(node.children.flatMap(trimDetectedLink));
  if (node.type === "math") {
    const trailingText = splitAtCloser(node, source.slice(getStartOffset(node), getStartOffset(node) + 30));
    if (trailingText) node.data = { ...node.data, trailingNodes: parseMarkdown(trailingText, new Set()).children };
  }
  if ("children" in node) for (const child of node.children) postprocessNode(child, source, depth + 1);
}

// Parse time is quadratic in the source length, the delimiter count and the nesting depth.
const MAX_SOURCE_CHARACTERS = 60_000;
const MAX_DELIMITER_COUNT = 2500;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){40}.*[^-*\s]/m;

function assertWithinParseLimits(source: string): void {
  // Delimiters in fenced code are not parsed, so they are not counted.
  const nonCodeText =
    source.length > MAX_DELIMITER_COUNT ? source.replace(/^ {0,3}```[^`\n]*\n[^]*?(?:^ {0,3}```|$(?![^]))/gm, "") : "";
  // The opening delimiter of a formula counts four times, because an unclosed formula causes a long lookahead.
  const hasTooManyDelimiters =
    (nonCodeText.match(/[[\]*_`~$<]/g)?.length ?? 0) + 4 * (nonCodeText.match(/\\[([]/g)?.length ?? 0) >
    MAX_DELIMITER_COUNT;
  if (source.length > MAX_SOURCE_CHARACTERS || hasTooManyDelimiters || DEEP_NESTING.test(source))
    throw new RangeError(
      `Markdown source of ${source.length} characters exceeds the length, delimiter or nesting limit.`,
    );
}

/**
 * Parses `source` into an mdast tree. `labels` are the link and footnote (`^…`) labels defined outside `source`. Throws
 * a RangeError for input that would block the main thread.
 */
export function parseMarkdown(source: string, labels: ReadonlySet<string>): Root {
  assertWithinParseLimits(source);
  Object.assign(currentParse, { source, labels: [...labels] });
  const tree = processor.parse(source);
  postprocessNode(tree, source, 0);
  return tree;
}
