import type { Parent, PhrasingContent, RootContent } from "mdast";
import type { Construct } from "micromark-util-types";
import { consumeCharacters } from "./character-codes";
import { getRestOfLine, peekSource } from "./source-line";

/** Tags that become an element when they have no attributes and their closing tag is a sibling. */
const INLINE_TAG_NAMES = ["sub", "sup", "kbd", "mark", "u"] as const;

interface InlineElement extends Parent {
  type: "inlineElement";
  tagName: (typeof INLINE_TAG_NAMES)[number];
  children: PhrasingContent[];
}
declare module "mdast" {
  interface PhrasingContentMap {
    inlineElement: InlineElement;
  }
  interface RootContentMap {
    inlineElement: InlineElement;
  }
}

declare module "micromark-util-types" {
  interface TokenTypeMap {
    detailsClosingLine: "detailsClosingLine";
  }
}

const LINE_BREAK_TAGS = ["<br>", "<br/>", "<br />"];
const PAIRED_TAGS = [...INLINE_TAG_NAMES, "details", "summary"].flatMap((name) => [`<${name}>`, `</${name}>`]);
const MAX_TAG_CHARACTERS = Math.max(...PAIRED_TAGS.map(({ length }) => length));

export const isLineBreakTag = (tag: string) => LINE_BREAK_TAGS.includes(tag.toLowerCase());

/** Returns whether `text` is a proper prefix of an allowed tag. */
export const isPartialTag = (text: string) =>
  [...LINE_BREAK_TAGS, ...PAIRED_TAGS].some((tag) => tag !== text.toLowerCase() && tag.startsWith(text.toLowerCase()));

/** Returns the tag name if `node` is an opening inline tag that has not been paired. */
export const getOpenTagName = (node: RootContent) =>
  node.type === "html" ? INLINE_TAG_NAMES.find((name) => node.value === `<${name}>`) : undefined;

/** Emits an `html` node for an allowed tag. Paired tags must be lowercase, so that `Option<U>` stays text. */
export const allowedTag: Construct = {
  name: "allowedTag",
  tokenize(effects, ok, nok) {
    const tag = /^[^>]*>/.exec(peekSource(this, MAX_TAG_CHARACTERS))?.[0];
    if (!tag || !(isLineBreakTag(tag) || PAIRED_TAGS.includes(tag))) return nok;
    return (code) => {
      effects.enter("htmlText");
      effects.enter("htmlTextData");
      return consumeCharacters(effects, tag.length, (nextCode) => {
        effects.exit("htmlTextData");
        effects.exit("htmlText");
        return ok(nextCode);
      })(code);
    };
  },
};

/**
 * Starts a new paragraph at a `<details>` line, and makes a `</details>` line a paragraph of its own, so that neither
 * continues a list item. `groupContainers` builds the element from these paragraphs.
 */
export const detailsLine: Construct = {
  name: "detailsLine",
  tokenize(effects, ok, nok) {
    const line = getRestOfLine(this);
    if (!line.startsWith("</details>"))
      return this.interrupt && /^<details>\s*(?:<summary>(?!.*<\/details>)|$)/.test(line) ? ok : nok;
    if (this.interrupt) return ok;
    return (code) => {
      // The outer token keeps a following "---" from turning the paragraph into a heading.
      effects.enter("detailsClosingLine");
      effects.enter("paragraph");
      effects.enter("chunkText", { contentType: "text" });
      return consumeCharacters(effects, Infinity, (nextCode) => {
        effects.exit("chunkText");
        effects.exit("paragraph");
        effects.exit("detailsClosingLine");
        return ok(nextCode);
      })(code);
    };
  },
};

/** Replaces each opening inline tag, its closing tag and the nodes between them with an `inlineElement` node. */
export function pairInlineTags(nodes: PhrasingContent[]): PhrasingContent[] {
  const pairedNodes: PhrasingContent[] = [];
  for (const node of nodes) {
    const tagName = node.type === "html" && INLINE_TAG_NAMES.find((name) => node.value === `</${name}>`);
    const openIndex = tagName ? pairedNodes.findLastIndex((sibling) => getOpenTagName(sibling) === tagName) : -1;
    const [openTag, ...children] = openIndex < 0 ? [] : pairedNodes.splice(openIndex);
    if (!tagName || !openTag?.position || !node.position) pairedNodes.push(node);
    else {
      const position = { start: openTag.position.start, end: node.position.end };
      pairedNodes.push({ type: "inlineElement", tagName, children, position });
    }
  }
  return pairedNodes;
}
