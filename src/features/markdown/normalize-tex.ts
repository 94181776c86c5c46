const TEXT_COMMAND = /^\\(?:text(?:rm|sf|tt|bf|it|up|md|normal)?|emph|[fmh]box|(?:f?color|raise)box\W.*|tag\*?)$/;
/** A command and its color or length arguments are one token, so that the `#` of a color is not escaped. */
const TEX_TOKEN_PATTERN =
  /\\verb\*?([^a-z*]).*?\1|\\(?:(?:text)?color|(?:color|raise)box|fcolorbox\s*\{[^{}]*\})\s*\{[^{}]*\}|\\(?:tag\*|[a-zA-Z]+|[^])|[^]/g;
const TAG_COMMAND_PATTERN = /\\tag(\*?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}/g;
/** KaTeX rejects these environments in inline mode. */
const DISPLAY_ENVIRONMENT = /\\begin\{(?:align(?:at)?|equation|gather|split|CD)\*?\}/;

/** Returns whether `tex` has a `$` that is not followed by a digit before the end of the enclosing brace group. */
function hasClosingDollar(tex: string): boolean {
  let depth = 0;
  for (const [token] of tex.matchAll(/\\.|[{}]|\$\d?/g)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth === 0 && token.startsWith("$")) return token === "$";
    if (depth < 0) return false;
  }
  return false;
}

/** Escapes the characters that models write literally where TeX gives them a syntactic meaning. */
function escapeLiteralCharacters(tex: string): string {
  const hasMacroDefinition = /\\(?:[gex]?def|(?:re)?newcommand|providecommand)\b/.test(tex);
  // One entry for each open brace or `$`: whether its content is in text mode.
  const groups: { opener: string; isText: boolean }[] = [];
  let previousToken = "";

  const escapeToken = (token: string, offset: number): string => {
    const group = groups.at(-1);
    const isText = group?.isText ?? false;
    if (token === "{") groups.push({ opener: token, isText: isText || TEXT_COMMAND.test(previousToken) });
    else if (token === "}" || (token === "\\)" && group?.opener === "\\(")) groups.pop();
    else if (token === "\\(" && isText) groups.push({ opener: token, isText: false });
    else if (token === "$") {
      if (group?.opener === "$") groups.pop();
      else if (isText && hasClosingDollar(tex.slice(offset + 1))) groups.push({ opener: token, isText: false });
      else return "\\$";
    } else if (token === "^" && isText) return "\\textasciicircum{}";
    else if ("_&%".includes(token) && isText) return `\\${token}`;
    else if ((token === "#" && !hasMacroDefinition) || (token === "%" && /\d/.test(tex.charAt(offset - 1))))
      return `\\${token}`;
    return token;
  };
  return tex.replace(TEX_TOKEN_PATTERN, (token: string, _delimiter: unknown, offset: number) => {
    const escapedToken = escapeToken(token, offset);
    if (token.trim()) previousToken = token;
    return escapedToken;
  });
}

/** Rewrites LaTeX commands and environments that KaTeX lacks as their nearest equivalents. */
function replaceUnsupportedCommands(tex: string): string {
  return tex
    .replace(/\\label\{[^{}]*\}/g, "")
    .replace(/\\eqref\{([^{}]*)\}/g, "\\text{($1)}")
    .replace(/\\mbox\b/g, "\\text")
    .replace(/\\(begin|end)\{displaymath\}/g, "\\$1{equation*}")
    .replace(/\\(begin|end)\{flalign(\*?)\}/g, "\\$1{align$2}")
    .replace(/\\begin\{multline(\*?)\}/g, "\\begin{equation$1}\\begin{gathered}")
    .replace(/\\end\{multline(\*?)\}/g, "\\end{gathered}\\end{equation$1}")
    .replace(
      /\\begin\{eqnarray(\*?)\}([^]*?)\\end\{eqnarray\*?\}/g,
      (_environment, asterisk: string, rows: string) =>
        `\\begin{align${asterisk}}${rows.replace(/&([^&\n]{0,12}?)&/g, "&$1 ")}\\end{align${asterisk}}`,
    );
}

/** Converts model-written TeX to TeX that KaTeX accepts, and returns it with the `displayMode` that it requires. */
export function normalizeTex(source: string, isDisplay: boolean): { tex: string; displayMode: boolean } {
  const tex = escapeLiteralCharacters(replaceUnsupportedCommands(source));
  const hasDisplayEnvironment = DISPLAY_ENVIRONMENT.test(tex);
  const tagCount = tex.match(TAG_COMMAND_PATTERN)?.length ?? 0;
  // KaTeX rejects `\tag` in inline mode, and accepts multiple tags only in a display environment.
  if (hasDisplayEnvironment || tagCount <= Number(isDisplay))
    return { tex, displayMode: isDisplay || hasDisplayEnvironment };
  const formatTag = (_tag: string, star: string, label: string) => `\\quad\\text{${star ? label : `(${label})`}}`;
  return { tex: tex.replace(TAG_COMMAND_PATTERN, formatTag), displayMode: isDisplay };
}
