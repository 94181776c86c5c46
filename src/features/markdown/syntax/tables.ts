import { gfmTable } from "micromark-extension-gfm-table";
import type { Code, Construct } from "micromark-util-types";
import { toCharacterCode } from "./character-codes";
import { tokenizeMaskedConstruct } from "./masking";
import { findCodeAndMathSpans } from "@/protocol/math-rules";
import { getCurrentLine, peekSource } from "./source-line";

const PIPE_CODE = toCharacterCode("|");
const MASK_CODE = toCharacterCode("x");

/**
 * Wraps GFM's `table` construct to mask each pipe inside a formula or code span, as in `$|a-b|$`, so that it does not
 * end a cell.
 */
function wrapTableConstruct(table: Construct): Construct {
  return {
    ...table,
    name: "tableSparingMath",
    tokenize(effects, ok, nok) {
      const { line, position } = getCurrentLine(this);
      // Rejects a `<details>` line without a pipe, so that it is not parsed as a row of the preceding table.
      if (line.startsWith("<details>", position) && !line.includes("|")) return nok;
      const lineOffset = this.now().offset - position;
      const spans = line.includes("|") ? findCodeAndMathSpans(line) : [];
      if (!spans.some(([start, end]) => line.slice(start, end).includes("|")))
        return table.tokenize.call(this, effects, ok, nok);

      const maskPipe = (code: Code) => {
        const column = this.now().offset - lineOffset;
        // An escaped pipe is not masked, because GFM handles it.
        const isLiteral =
          code === PIPE_CODE &&
          line[column - 1] !== "\\" &&
          spans.some(([start, end]) => start < column && column < end);
        return isLiteral ? MASK_CODE : code;
      };
      return tokenizeMaskedConstruct(this, table, maskPipe, { effects, ok, nok });
    },
  };
}

const MAX_TABLE_HEADER_CHARACTERS = 2000;
const TABLE_HEADER_PATTERN = /^[^\n|]*\|.*\n(?=.*\|) {0,8}\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *(?:\n|$)/;

/** Ends the paragraph of a list item or quote at an unindented table, which GFM reads as lazy continuation lines. */
const lazyTableInterrupt: Construct = {
  name: "lazyTableInterrupt",
  tokenize(_effects, ok, nok) {
    const isLazy = this.interrupt && this.parser.lazy[this.now().line];
    return isLazy && TABLE_HEADER_PATTERN.test(peekSource(this, MAX_TABLE_HEADER_CHARACTERS)) ? ok : nok;
  },
};

export const TABLE_CONSTRUCTS = [lazyTableInterrupt, ...[gfmTable().flow?.null ?? []].flat().map(wrapTableConstruct)];
