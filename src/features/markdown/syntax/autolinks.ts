import type { PhrasingContent } from "mdast";
import { gfmAutolinkLiteral } from "micromark-extension-gfm-autolink-literal";
import type { Code, Construct } from "micromark-util-types";
import { toCharacterCode } from "./character-codes";
import { tokenizeMaskedConstruct } from "./masking";
import { peekSource } from "./source-line";

const SPACE = toCharacterCode(" ");
const MAX_URL_CHARACTERS = 2000;

const PUNCTUATION = /[，。、；：！？（）［］「」『』【】《》〈〉“”«»…—،؛؟।]/;
const ASCII_HOST_BEFORE_CJK =
  /^(?:https?:\/\/)?[\w-]+(?:\.[\w-]+)+(?::\d+)?(?=[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}])/iu;

/** Returns the index in `text` at which non-ASCII punctuation, or a CJK word after the host, ends a bare URL; or -1. */
const findUrlEnd = (text: string) => ASCII_HOST_BEFORE_CJK.exec(text)?.[0].length ?? text.search(PUNCTUATION);

/** GFM ends a bare URL only at whitespace, which CJK text lacks, so the terminating character is masked as a space. */
const wrapAutolink = (autolink: Construct): Construct => ({
  ...autolink,
  name: `${autolink.name}WithPunctuation`,
  tokenize(effects, ok, nok) {
    if (!/^(?:http|www\.)/i.test(peekSource(this, 4))) return nok;
    const endIndex = findUrlEnd(/^\S*/.exec(peekSource(this, MAX_URL_CHARACTERS))?.[0] ?? "");
    const endOffset = endIndex < 0 ? -1 : this.now().offset + endIndex;
    const maskEnd = (code: Code) => (this.now().offset === endOffset ? SPACE : code);
    return tokenizeMaskedConstruct(this, autolink, maskEnd, { effects, ok, nok });
  },
});

export const REPLACED_AUTOLINKS = ["protocolAutolink", "wwwAutolink"];

const gfmConstructs = gfmAutolinkLiteral().text ?? {};

export const AUTOLINK_CONSTRUCTS = Object.fromEntries(
  Array.from("hHwW", toCharacterCode).map((code) => [
    code,
    [gfmConstructs[code] ?? []]
      .flat()
      .filter(({ name = "" }) => REPLACED_AUTOLINKS.includes(name))
      // `add: "after"` keeps the email autolink first, for an address that starts with "www.".
      .map((autolink): Construct => ({ ...wrapAutolink(autolink), add: "after" })),
  ]),
);

/**
 * Truncates the link `node` at `findUrlEnd` and returns the remainder as text. Applies only to a link that remark-gfm
 * detected after tokenizing, which has no `position`.
 */
export function trimDetectedLink(node: PhrasingContent): PhrasingContent[] {
  const label = node.type === "link" && !node.position ? node.children[0] : undefined;
  const endIndex = label?.type === "text" ? findUrlEnd(label.value) : -1;
  if (node.type !== "link" || label?.type !== "text" || endIndex < 0) return [node];
  const trailingText = label.value.slice(endIndex);
  return [
    {
      ...node,
      url: node.url.slice(0, -trailingText.length),
      children: [{ type: "text", value: label.value.slice(0, endIndex) }],
    },
    { type: "text", value: trailingText },
  ];
}
