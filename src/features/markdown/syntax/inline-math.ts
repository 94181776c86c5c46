import type {} from "micromark-extension-math";
import type { Code, Construct, Effects, State } from "micromark-util-types";
import { toCharacter, toCharacterCode, isLineEnding } from "./character-codes";
import { countOpenEnvironments, ENVIRONMENT_OPENER } from "./math-environments";
import { isBracketMath, isDollarMath, isDoubleDollarMath, MAX_INLINE_MATH_CHARACTERS } from "@/protocol/math-rules";
import { peekSource } from "./source-line";

interface InlineMathOptions {
  opener: string;
  closer: string;
  maxCharacters: number;
  isFormula: (previousCharacter: string, content: string, nextCharacter: string) => boolean;
  /**
   * Returns whether `content` is also a formula inside a link label. Set only for delimiters that are also CommonMark
   * escapes.
   */
  isFormulaInLabel?: (content: string) => boolean;
}

/** Matches the rest of a link's label and the start of its destination or reference. */
const LABEL_END = /^(?:[^[\]\\\n]|\\.)*\][([]/;

/** Returns a state that consumes exactly `text` as one token of the given `type`. */
export function consumeLiteral(
  effects: Effects,
  type: "mathTextSequence" | "mathFlowFence",
  text: string,
  ok: State,
  nok: State,
): State {
  const createStateAtIndex =
    (index: number): State =>
    (code) => {
      if (toCharacter(code) !== text[index]) return nok(code);
      if (index === 0) effects.enter(type);
      effects.consume(code);
      if (index + 1 < text.length) return createStateAtIndex(index + 1);
      effects.exit(type);
      return ok;
    };
  return createStateAtIndex(0);
}

/** Creates a construct that emits remark-math's token types, from which remark-math builds the `inlineMath` node. */
function createInlineMathConstruct({
  opener,
  closer,
  maxCharacters,
  isFormula,
  isFormulaInLabel,
}: InlineMathOptions): Construct {
  const closerConstruct: Construct = {
    partial: true,
    tokenize: (effects, ok, nok) => consumeLiteral(effects, "mathTextSequence", closer, ok, nok),
  };
  return {
    name: `inlineMath${opener}`,
    // Prevents a match at the second character of "$$".
    previous: (code) => !opener.startsWith("$") || code !== toCharacterCode("$"),
    tokenize(effects, ok, nok) {
      const previousCharacter = toCharacter(this.previous);
      let content = "";

      const validateFormula: State = (code) => {
        if (!isFormula(previousCharacter, content, toCharacter(code))) return nok(code);
        if (isFormulaInLabel?.(content) === false && LABEL_END.test(peekSource(this, MAX_INLINE_MATH_CHARACTERS)))
          return nok(code);
        effects.exit("mathText");
        return ok(code);
      };
      const attemptCloser: State = (code) => effects.attempt(closerConstruct, validateFormula, startSegment)(code);
      const startSegment: State = (code) => {
        if (code === null || content.length > maxCharacters || (opener === "$" && isLineEnding(code))) return nok(code);
        effects.enter(isLineEnding(code) ? "lineEnding" : "mathTextData");
        consumeCharacter(code);
        if (!isLineEnding(code)) return code === toCharacterCode("\\") ? consumeEscapedCharacter : consumeData;
        effects.exit("lineEnding");
        return attemptCloser;
      };
      const consumeEscapedCharacter: State = (code) => {
        if (code === null || isLineEnding(code)) return consumeData(code);
        consumeCharacter(code);
        return consumeData;
      };
      const consumeData: State = (code) => {
        if (
          code !== null &&
          !isLineEnding(code) &&
          !"\\$".includes(toCharacter(code)) &&
          content.length <= maxCharacters
        ) {
          consumeCharacter(code);
          return consumeData;
        }
        effects.exit("mathTextData");
        return attemptCloser(code);
      };
      const consumeCharacter = (code: Code) => {
        content += toCharacter(code);
        effects.consume(code);
      };

      return (code) => {
        effects.enter("mathText");
        return consumeLiteral(effects, "mathTextSequence", opener, attemptCloser, nok)(code);
      };
    },
  };
}

/**
 * Construct for a math environment inside a paragraph, without other delimiters. `postprocessNode` restores its
 * `\begin` and `\end`.
 */
const inlineEnvironment: Construct = {
  name: "inlineEnvironment",
  tokenize(effects, ok, nok) {
    const opener = ENVIRONMENT_OPENER.exec(peekSource(this, 30))?.[0];
    if (!opener) return nok;
    return createInlineMathConstruct({
      opener,
      closer: opener.replace("begin", "end"),
      maxCharacters: 10 * MAX_INLINE_MATH_CHARACTERS,
      // Prose such as "Put it between \begin{align} and \end{align}" is not a formula.
      isFormula: (_, content) => /[&=]|\\\\/.test(content) && countOpenEnvironments(content) === 0,
    }).tokenize.call(this, effects, ok, nok);
  },
};

export const INLINE_MATH_CONSTRUCTS = {
  [toCharacterCode("$")]: [
    createInlineMathConstruct({
      opener: "$$",
      closer: "$$",
      maxCharacters: 10 * MAX_INLINE_MATH_CHARACTERS,
      isFormula: isDoubleDollarMath,
    }),
    createInlineMathConstruct({
      opener: "$",
      closer: "$",
      maxCharacters: MAX_INLINE_MATH_CHARACTERS,
      isFormula: isDollarMath,
    }),
  ],
  [toCharacterCode("\\")]: [
    createInlineMathConstruct({
      opener: "\\(",
      closer: "\\)",
      maxCharacters: MAX_INLINE_MATH_CHARACTERS,
      isFormula: (_, content) => content.trim() !== "",
      isFormulaInLabel: (content) => /[\\^=]|^\s*\p{L}(?:_\S+)?\s*$/u.test(content),
    }),
    createInlineMathConstruct({
      opener: "\\[",
      closer: "\\]",
      maxCharacters: 10 * MAX_INLINE_MATH_CHARACTERS,
      isFormula: (_, content) => isBracketMath(content),
      isFormulaInLabel: () => false,
    }),
    inlineEnvironment,
  ],
};
