import type { Code, Effects, State } from "micromark-util-types";

// micromark represents line endings and tabs as negative codes, and the end of input as null.
export const isLineEnding = (code: Code) => code !== null && code < -2;
export const isLineEndOrEof = (code: Code) => code === null || code < -2;

export function toCharacter(code: Code): string {
  if (code === null) return "";
  return code < 0 ? (code < -2 ? "\n" : " ") : String.fromCharCode(code);
}

export const toCharacterCode = (character: string) => character.charCodeAt(0);

/**
 * Returns a state that consumes `count` characters, or the rest of the line if that is shorter, then enters
 * `nextState`.
 */
export function consumeCharacters(effects: Effects, count: number, nextState: State): State {
  return (code) => {
    if (count === 0 || isLineEndOrEof(code)) return nextState(code);
    effects.consume(code);
    return consumeCharacters(effects, count - 1, nextState);
  };
}
