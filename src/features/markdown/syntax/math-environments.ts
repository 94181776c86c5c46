const ENVIRONMENT_NAME =
  "(?:align(?:at|ed|edat)?|flalign|equation|eqnarray|gather(?:ed)?|multline|split|displaymath|d?r?cases|d?array|(?:[pbBvV]|small)?matrix|CD)\\*?";

/** Matches `\begin{name}` at the start of a string, for the math environments that need no other delimiter. */
export const ENVIRONMENT_OPENER = new RegExp(String.raw`^\\begin\{${ENVIRONMENT_NAME}\}`);

const ENVIRONMENT_DELIMITER = /\\(begin|end)\{[^{}\n]*\}/g;

/** Returns the number of `\begin` commands in `tex` minus the number of `\end` commands. */
export function countOpenEnvironments(tex: string): number {
  return [...tex.matchAll(ENVIRONMENT_DELIMITER)].reduce((count, [, name]) => count + (name === "begin" ? 1 : -1), 0);
}

/** Returns the offset after each `\end` command in `tex` that leaves no environment open. */
export function findEnvironmentEnds(tex: string): number[] {
  const offsets: number[] = [];
  let depth = 0;
  for (const { 0: delimiter, 1: name, index } of tex.matchAll(ENVIRONMENT_DELIMITER)) {
    depth += name === "begin" ? 1 : -1;
    if (depth === 0) offsets.push(index + delimiter.length);
  }
  return offsets;
}
