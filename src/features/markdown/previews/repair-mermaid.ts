/** Opening and closing delimiters of flowchart node shapes, longest first. */
const NODE_SHAPES = [
  ["(((", ")))"],
  ["((", "))"],
  ["([", "])"],
  ["[[", "]]"],
  ["[(", ")]"],
  ["[/", "/]"],
  ["{{", "}}"],
  ["[", "]"],
  ["(", ")"],
  ["{", "}"],
] as const;

/** Lookahead for the tokens that can follow a node: a link, another node, a class, or the end of the statement. */
const AFTER_NODE = String.raw`(?=\s*(?:$|;\s*$|;\s*\w+\s*[-=[({]|:::|&\s*\w+\s*(?:$|[-=[({&])|[<ox]?(?:--|==|-\.|~~~)|%%))`;
const NODE_OR_LINK_LABEL = new RegExp(
  [
    String.raw`(?<=[-=.>ox]\s?)\|[^|]+\|`,
    // Text on a link, as in "A -- retry(3) --> B", is skipped.
    String.raw`(?<![-=])(?:--|==) .*? (?:--|==)`,
    ...NODE_SHAPES.map(
      ([opener, closer]) =>
        String.raw`(?<=[\p{L}\d_] ?)${escapeDelimiter(opener)}.+?${escapeDelimiter(closer)}${AFTER_NODE}`,
    ),
  ].join("|"),
  "gu",
);
const STATEMENT_WITHOUT_LABELS = /^\s*(?:%%|(?:style|classDef|class|linkStyle|click|accTitle|accDescr)\b)/;

function escapeDelimiter(delimiter: string): string {
  return delimiter.replace(/./g, "\\$&");
}

function quoteLabel(label: string): string {
  const text = /^"(.*)"$/.exec(label.trim())?.[1] ?? label;
  return `"${text.replace(/\\?"/g, "#quot;")}"`;
}

function quoteDelimitedLabel(delimitedLabel: string): string {
  const shape = [...NODE_SHAPES, ["|", "|"]].find(
    ([opener, closer]) => delimitedLabel.startsWith(opener) && delimitedLabel.endsWith(closer),
  );
  if (!shape) return delimitedLabel;
  const [opener, closer] = shape;
  return `${opener}${quoteLabel(delimitedLabel.slice(opener.length, -closer.length))}${closer}`;
}

function repairStatement(line: string): string {
  if (STATEMENT_WITHOUT_LABELS.test(line)) return line;
  const [, keyword, title] = /^(\s*subgraph\s+)([^[]*[("][^[]*)$/.exec(line) ?? [];
  return keyword && title ? keyword + quoteLabel(title) : line.replace(NODE_OR_LINK_LABEL, quoteDelimitedLabel);
}

/** Quotes each label of a flowchart. Mermaid rejects brackets and quotation marks in the unquoted labels that models write. */
export function quoteFlowchartLabels(source: string): string {
  return /^\s*(?:flowchart|graph)\b/m.test(source) ? source.split("\n").map(repairStatement).join("\n") : source;
}

/**
 * Adds a black or white text color to each style that sets a fill but no color. The theme's text color may be
 * unreadable on that fill.
 */
export function addContrastingTextColors(source: string): string {
  return source.replace(
    /^(?!.*\bcolor:)(\s*(?:style|classDef)\b.*?\bfill:\s*#([\da-f]{6}|[\da-f]{3}))\b/gim,
    (_match, declaration: string, hex: string) => {
      const digits = hex.length === 3 ? hex.replace(/./g, "$&$&") : hex;
      const [red = 0, green = 0, blue = 0] = [0, 2, 4].map((index) => parseInt(digits.slice(index, index + 2), 16));
      return `${declaration},color:${0.299 * red + 0.587 * green + 0.114 * blue > 140 ? "#000" : "#fff"}`;
    },
  );
}
