import { list } from "micromark-core-commonmark";
import type { Construct } from "micromark-util-types";
import { toCharacterCode } from "./character-codes";
import { getRestOfLine } from "./source-line";

/** Maximum number of columns by which a nested bullet may be indented less than the content of its numbered item. */
const MAX_MISSING_INDENT = 2;
const INDENTED_BULLET = /^( {2,})(?!(?:[-*] *){3,}$)[-+*] /;

/**
 * CommonMark's ordered list, except that a bullet indented by two spaces under "1." nests in that item. CommonMark
 * requires three, and otherwise ends the list.
 */
const orderedList: Construct = {
  ...list,
  continuation: {
    tokenize(effects, ok, nok) {
      const item = this.containerState;
      const indent = INDENTED_BULLET.exec(getRestOfLine(this))?.[1]?.length;
      if (indent && item?.size && item.marker === toCharacterCode(".") && item.size - indent <= MAX_MISSING_INDENT)
        item.size = Math.min(item.size, indent);
      return list.continuation?.tokenize.call(this, effects, ok, nok) ?? nok;
    },
  },
};

export const ORDERED_LIST_CONSTRUCTS = Object.fromEntries(
  Array.from("0123456789", (digit) => [toCharacterCode(digit), orderedList]),
);
