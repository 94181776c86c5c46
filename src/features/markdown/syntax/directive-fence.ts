import type { Construct } from "micromark-util-types";
import { consumeCharacters } from "./character-codes";
import { getRestOfLine } from "./source-line";

const DIRECTIVE_FENCE = /^:{3,}(?: ?([a-z][\w-]*)(?:\[(.*?)\])? ?(?:\{(.*)\})?(?: (.*))?)?\s*$/i;
/** Matches the attributes whose values are displayed. Other attributes, such as `id` and `variant`, are metadata. */
const CONTENT_ATTRIBUTE = /\b(title|subject|recipients?|to|cc|bcc)="([^"]+)"/g;

export interface DirectiveFence {
  /** Undefined for a closing fence. */
  name?: string;
  title?: string;
  attributes: { name: string; value: string }[];
}

/** Parses a line such as `:::writing{subject="Hello"}`, `:::tip Title` or `:::`. */
export function parseDirectiveFence(line: string): DirectiveFence | undefined {
  const match = DIRECTIVE_FENCE.exec(line);
  if (!match) return undefined;
  const [, name, label, attributes = "", trailingText] = match;
  return {
    name,
    title: label ?? trailingText?.trim(),
    attributes: Array.from(attributes.matchAll(CONTENT_ATTRIBUTE), ([, name = "", value = ""]) => ({ name, value })),
  };
}

/** Emits a block-level `html` node for a fence line. The blocks between two fences are parsed as their siblings. */
export const directiveFence: Construct = {
  name: "directiveFence",
  tokenize(effects, ok, nok) {
    if (!DIRECTIVE_FENCE.test(getRestOfLine(this))) return nok;
    if (this.interrupt) return ok;
    return (code) => {
      effects.enter("htmlFlow");
      effects.enter("htmlFlowData");
      return consumeCharacters(effects, Infinity, (nextCode) => {
        effects.exit("htmlFlowData");
        effects.exit("htmlFlow");
        return ok(nextCode);
      })(code);
    };
  },
};
