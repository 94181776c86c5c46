import type { Code, Construct, Effects, State, TokenizeContext } from "micromark-util-types";

const isConstruct = (value: object): value is Construct => "tokenize" in value;

/**
 * Runs the tokenizer of `construct`, passing it `maskCode(code)` in place of each character code. The tokens keep the
 * source's characters, and `ok` and `nok` receive the unmasked code.
 */
export function tokenizeMaskedConstruct(
  context: TokenizeContext,
  construct: Construct,
  maskCode: (code: Code) => Code,
  { effects, ok, nok }: { effects: Effects; ok: State; nok: State },
): State {
  let isActive = true;
  let sourceCode: Code = null;
  const wrapExit =
    (state: State): State =>
    () => {
      isActive = false;
      return state(sourceCode);
    };
  const wrapState =
    (state: State): State =>
    (code) => {
      sourceCode = code;
      const nextState = state(maskCode(code));
      return nextState && isActive ? wrapState(nextState) : nextState;
    };
  // The callbacks of a nested construct must receive the unmasked code too.
  const wrapHook =
    (hook: Effects["attempt"]): Effects["attempt"] =>
    (nestedConstruct, onMatch, onMismatch) => {
      if (!isConstruct(nestedConstruct)) return hook(nestedConstruct, onMatch, onMismatch);
      const tokenize: Construct["tokenize"] = function (_effects, nestedOk, nestedNok) {
        return nestedConstruct.tokenize.call(
          this,
          maskedEffects,
          () => nestedOk(sourceCode),
          () => nestedNok(sourceCode),
        );
      };
      return hook({ ...nestedConstruct, tokenize }, onMatch, onMismatch);
    };
  const maskedEffects: Effects = {
    ...effects,
    consume: () => effects.consume(sourceCode),
    attempt: wrapHook(effects.attempt),
    check: wrapHook(effects.check),
  };
  return wrapState(construct.tokenize.call(context, maskedEffects, wrapExit(ok), wrapExit(nok)));
}
