import type { RootContent } from "mdast";
import type { Construct, State, TokenizeContext } from "micromark-util-types";
import { toCharacterCode, isLineEndOrEof } from "./character-codes";
import { consumeLiteral } from "./inline-math";
import { countOpenEnvironments, ENVIRONMENT_OPENER, findEnvironmentEnds } from "./math-environments";
import { containsProse, hasMathSymbols, isBracketMath, isDoubleDollarMath } from "@/protocol/math-rules";
import { getRestOfLine, currentParse, peekSource } from "./source-line";

/** Maximum distance from a blank line in a formula to the formula's closing delimiter. */
const MAX_LOOKAHEAD_CHARACTERS = 1500;

const findOpener = (text: string) => (/^(?:\$\$|\\\[)/.exec(text) ?? ENVIRONMENT_OPENER.exec(text))?.[0];
const isEnvironment = (opener: string) => opener.startsWith("\\begin");
const getCloser = (opener: string) => (opener === "\\[" ? "\\]" : opener.replace("begin", "end"));

/**
 * Returns whether a formula continues after the blank line at the tokenizer's offset, which requires only TeX up to
 * `closer`. If the source ends first, the formula stays open, so that streaming does not finalize a block that may
 * become part of it.
 */
function shouldContinueAfterBlankLine(context: TokenizeContext, closer: string): boolean {
  const lookahead = peekSource(context, MAX_LOOKAHEAD_CHARACTERS);
  const closerIndex = lookahead.indexOf(closer);
  if (closerIndex >= 0) return !containsProse(lookahead.slice(0, closerIndex));
  return lookahead.length < MAX_LOOKAHEAD_CHARACTERS && !containsProse(lookahead);
}

/**
 * Creates a construct that matches at a line ending if the next line belongs to the formula and to the same list item
 * or blockquote.
 */
const createContinuation = (closer: string): Construct => ({
  partial: true,
  tokenize(effects, ok, nok) {
    const checkNextLine: State = (code) => {
      if (code === null || this.parser.lazy[this.now().line]) return nok(code);
      return getRestOfLine(this).trim() || shouldContinueAfterBlankLine(this, closer) ? ok(code) : nok(code);
    };
    return (code) => {
      if (code === null) return nok(code);
      effects.enter("lineEnding");
      effects.consume(code);
      effects.exit("lineEnding");
      return checkNextLine;
    };
  },
});

function isBlockOpener(opener: string, restOfLine: string): boolean {
  // Prose such as "\begin{cases} starts a piecewise definition" does not open a formula.
  if (isEnvironment(opener)) return hasMathSymbols(restOfLine) || !containsProse(restOfLine);
  const closerIndex = restOfLine.indexOf(getCloser(opener));
  if (closerIndex < 0) return !restOfLine.trim() || (!restOfLine.startsWith("$") && hasMathSymbols(restOfLine));
  const content = restOfLine.slice(0, closerIndex);
  return (
    !restOfLine.slice(closerIndex + 2).trim() &&
    (opener === "$$" ? isDoubleDollarMath("", content) : isBracketMath(content))
  );
}

/**
 * Returns whether the interrupted paragraph has an unclosed delimiter whose formula includes the line with `opener`.
 */
function isInsideInlineFormula(context: TokenizeContext, opener: string): boolean {
  const content = context.events.findLast(([, token]) => token.type === "content")?.[1];
  if (!content || opener === "\\[") return false;
  const paragraph = currentParse.source.slice(content.start.offset, context.now().offset);
  return paragraph.split("$$").length % 2 === 0 || (isEnvironment(opener) && /\\[([][\s>]*$/.test(paragraph));
}

/**
 * Construct for a display formula, whose lines may start with list or heading markers. Unlike remark-math's construct,
 * it allows content on the delimiter lines, which models often write.
 */
const blockMath: Construct = {
  name: "blockMath",
  concrete: true,
  tokenize(effects, ok, nok) {
    const firstLine = getRestOfLine(this);
    const opener = findOpener(firstLine);
    if (!opener || !isBlockOpener(opener, firstLine.slice(opener.length))) return nok;
    if (this.interrupt && isInsideInlineFormula(this, opener)) return nok;
    const closer = getCloser(opener);
    const continuation = createContinuation(closer);
    let environmentDepth = 1;

    const exitFormula: State = (code) => {
      effects.exit("mathFlow");
      return ok(code);
    };
    // The closing delimiter is consumed as part of the value, and `splitAtCloser` removes it later.
    const startLine: State = (code) => {
      const line = getRestOfLine(this);
      environmentDepth += countOpenEnvironments(line);
      const isLastLine = isEnvironment(opener) ? environmentDepth <= 0 : line.includes(closer);
      const nextState = isLastLine ? exitFormula : effects.attempt(continuation, startLine, exitFormula);
      if (isLineEndOrEof(code)) return nextState(code);
      const consumeValue: State = (character) => {
        if (isLineEndOrEof(character)) {
          effects.exit("mathFlowValue");
          return nextState(character);
        }
        effects.consume(character);
        return consumeValue;
      };
      effects.enter("mathFlowValue");
      return consumeValue(code);
    };
    return (code) => {
      effects.enter("mathFlow");
      return consumeLiteral(effects, "mathFlowFence", opener, this.interrupt ? ok : startLine, nok)(code);
    };
  },
};

export const BLOCK_MATH_CONSTRUCTS = { [toCharacterCode("$")]: blockMath, [toCharacterCode("\\")]: blockMath };

/** Splits `tex`, which starts with `\begin`, into the formula and the text after it (undefined if it is unclosed). */
function splitEnvironment(tex: string): [formula: string, trailingText?: string] {
  if (countOpenEnvironments(tex) > 0) return [tex.trimEnd()];
  const endOffset = findEnvironmentEnds(tex).at(-1) ?? tex.length;
  const trailingText = tex.slice(endOffset);
  // Trailing TeX, as in "\end{vmatrix} = ad - bc", is part of the formula.
  return /^\s*[=^_\\]/.test(trailingText) && !containsProse(trailingText)
    ? [tex, ""]
    : [tex.slice(0, endOffset), trailingText];
}

/** Sets `node.value` to the formula alone, and returns the text that follows its closing delimiter. */
export function splitAtCloser(node: Extract<RootContent, { type: "math" }>, source: string): string {
  const opener = findOpener(source) ?? "$$";
  const closer = getCloser(opener);
  const [tex = "", ...trailingParts] = isEnvironment(opener)
    ? splitEnvironment(opener + node.value)
    : node.value.split(closer);
  node.data = { isUnclosed: trailingParts.length === 0 };
  node.value = isEnvironment(opener) && node.data.isUnclosed ? tex + closer : tex.trim();
  return trailingParts.join(closer).replace(/^[\s.,;]*/, "");
}
