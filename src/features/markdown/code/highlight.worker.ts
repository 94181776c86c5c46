// Highlighting runs in a worker because compiling a grammar's regular expressions takes hundreds of milliseconds.
import { createHighlighterCore, type GrammarState, type ThemeRegistration } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { LruCache } from "@/protocol/lru-cache";
import { GRAMMARS } from "./grammars";
import { TOKEN_KINDS, type HighlightResponse, type HighlightRequest, type TokenKind, type TokenLine } from "./tokens";

const LANGUAGE_ALIASES: Record<string, string> = {
  sh: "bash",
  shell: "bash",
  zsh: "bash",
  console: "bash",
  "c++": "cpp",
  h: "c",
  cs: "csharp",
  "c#": "csharp",
  dockerfile: "docker",
  golang: "go",
  js: "javascript",
  mjs: "javascript",
  jsonc: "json",
  json5: "json",
  kt: "kotlin",
  tex: "latex",
  makefile: "make",
  md: "markdown",
  ps1: "powershell",
  py: "python",
  rb: "ruby",
  rs: "rust",
  ts: "typescript",
  svg: "xml",
  plist: "xml",
  yml: "yaml",
  patch: "diff",
  env: "ini",
  sqlite: "sql",
};

const SCOPES_BY_TOKEN_KIND: Record<TokenKind, string[]> = {
  plain: ["keyword.operator", "string.unquoted", "meta.template.expression", "storage.type.function.arrow"],
  comment: ["comment", "string.quoted.docstring"],
  keyword: [
    "keyword",
    "storage",
    "keyword.operator.new",
    "keyword.operator.expression",
    "entity.name.tag",
    "markup.heading",
  ],
  string: ["string"],
  number: ["constant.numeric", "constant.language"],
  name: ["entity.name.function", "entity.name.type", "support.function", "support.type.property-name"],
  added: ["markup.inserted"],
  removed: ["markup.deleted"],
};

// Shiki returns only colors, so each token kind is encoded as a color whose last digit is its index in `TOKEN_KINDS`.
const encodeKindAsColor = (kind: TokenKind) => `#00000${TOKEN_KINDS.indexOf(kind)}`;
const THEME: ThemeRegistration = {
  name: "kinds",
  fg: encodeKindAsColor("plain"),
  settings: TOKEN_KINDS.map((kind) => ({
    scope: SCOPES_BY_TOKEN_KIND[kind],
    settings: { foreground: encodeKindAsColor(kind) },
  })),
};

const highlighterPromise = createHighlighterCore({
  themes: [THEME],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});
const grammarStateCache = new LruCache<GrammarState | undefined>(50);

async function highlightLines({ blockId, language, lines }: HighlightRequest): Promise<TokenLine[] | null> {
  const grammarName = Object.hasOwn(LANGUAGE_ALIASES, language) ? (LANGUAGE_ALIASES[language] ?? "") : language;
  const grammar = Object.hasOwn(GRAMMARS, grammarName) ? GRAMMARS[grammarName] : undefined;
  if (!grammar) return null;
  const highlighter = await highlighterPromise;
  if (!highlighter.getLoadedLanguages().includes(grammarName)) await highlighter.loadLanguage(grammar);

  const options = {
    lang: grammarName,
    theme: "kinds",
    grammarState: grammarStateCache.get(String(blockId)),
    tokenizeMaxLineLength: 1000,
    tokenizeTimeLimit: 5000,
  };
  const { tokens, grammarState } = highlighter.codeToTokens(lines.join("\n"), options);
  grammarStateCache.set(String(blockId), grammarState);
  return tokens.map((line) =>
    line.map(({ content, color }) => [content, TOKEN_KINDS[Number(color?.at(-1))] ?? "plain"]),
  );
}

addEventListener("message", ({ data }: MessageEvent<HighlightRequest>) => {
  const postResponse = (lines: HighlightResponse["lines"]) =>
    postMessage({ blockId: data.blockId, lines } satisfies HighlightResponse);
  highlightLines(data).then(postResponse, () => postResponse(null));
});
