import katex from "katex";
import { describe, expect, test } from "vitest";
import { normalizeTex } from "@/features/markdown/normalize-tex";
import { renderBlocksToHtml, parseIncrementally } from "../support/markdown";
import { buildOutline, renderOutline } from "../support/markdown-outline";

const { raw } = String;
const TABLE = "| a | b |\n|---|---|\n| 1 | 2 |";
const TABLE_HTML =
  "<table><thead><tr><th>a</th><th>b</th></tr></thead><tbody><tr><td>1</td><td>2</td></tr></tbody></table>";
const formatLink = (url, label = url) => `<a href=${encodeURI(url)}>${label}</a>`;
const formatDetails = (summary, body) => `<details><summary>${summary}</summary>${body}</details>`;

/**
 * Pairs of Markdown and the expected outline, by behavior. `renderOutline` renders each in one pass and one character
 * at a time.
 */
const CASES = {
  "a math environment needs no delimiters": [
    [raw`\begin{aligned} p &= 2 \\ q &= 3 \end{aligned}`, raw`⟪\begin{aligned} p &= 2 \\ q &= 3 \end{aligned}⟫`],
    ["So:\n\\begin{cases}\n- a\n\\end{cases}\nDone", "<p>So:</p>⟪\\begin{cases}- a\n\\end{cases}⟫<p>Done</p>"],
    [
      "\\begin{array}{c}\\begin{array}{c}a\\end{array}\nb\n\\end{array}",
      "⟪\\begin{array}{c}\\begin{array}{c}a\\end{array}\nb\n\\end{array}⟫",
    ],
    [
      raw`\begin{vmatrix}a\end{vmatrix} = \begin{vmatrix}b\end{vmatrix}^2`,
      raw`⟪\begin{vmatrix}a\end{vmatrix} = \begin{vmatrix}b\end{vmatrix}^2⟫`,
    ],
    [raw`Let A = \begin{pmatrix}1 \\ 2\end{pmatrix}.`, raw`<p>Let A = ⟨\begin{pmatrix}1 \\ 2\end{pmatrix}⟩.</p>`],
    ["So $$\n\\begin{aligned}a\\end{aligned}\n$$", "<p>So ⟪\n\\begin{aligned}a\\end{aligned}\n⟫</p>"],
    ["So \\[\n\\begin{aligned}a\\end{aligned}\n\\]", "<p>So ⟪\n\\begin{aligned}a\\end{aligned}\n⟫</p>"],
    [raw`Use \begin{align} and \end{align}.`, raw`<p>Use \begin{align} and \end{align}.</p>`],
    [raw`\begin{cases} starts the definition.`, raw`<p>\begin{cases} starts the definition.</p>`],
    [raw`\begin{itemize} a \end{itemize}`, raw`<p>\begin{itemize} a \end{itemize}</p>`],
  ],
  "a display formula can contain blank lines": [
    ["\\[\nx = x_0\n\n+ \\alpha t\n\\]\n\nDone.", "⟪x = x_0\n\n+ \\alpha t⟫<p>Done.</p>"],
    ["$$\n\na\n\n- b \\text{ for all items}\n\n$$", "⟪a\n\n- b \\text{ for all items}⟫"],
    ["1. So\n   \\[\n   a\n\n   + b\n   \\]\n2. Next", "<ol><li>So⟪a\n\n+ b⟫</li><li>Next</li></ol>"],
    ["\\begin{align}\na\n\n+ b\n\\end{align}", "⟪\\begin{align}a\n\n+ b\n\\end{align}⟫"],
    ["$$\na\n\nThen:\n\n$$\nb\n$$", "⟪a⟫<p>Then:</p>⟪b⟫"],
    ["\\[\na\n\n\\[\nb\n\\]", "⟪a⟫⟪b⟫"],
  ],
  "escaped brackets in a link label are brackets": [
    [
      raw`[\[v2_final\] Notes](https://example.com/n)`,
      `<p>${formatLink("https://example.com/n", "[v2_final] Notes")}</p>`,
    ],
    [
      raw`[\[a=b\] \[c^2\]][n]` + "\n\n[n]: https://example.com",
      `<p>${formatLink("https://example.com", "[a=b] [c^2]")}</p>`,
    ],
    [
      raw`[Mercury \(planet\), \(x^2\)](https://example.com)`,
      `<p>${formatLink("https://example.com", "Mercury (planet), ⟨x^2⟩")}</p>`,
    ],
    [raw`Open \[file_name\] in \[C++\], so \[v_max\] a[i][j]`, "<p>Open [file_name] in [C++], so ⟪v_max⟫ a[i][j]</p>"],
  ],
  "paired tags from the allowlist are elements": [
    ["CH<sub>4</sub> km<sup>*2*</sup> <kbd>K</kbd>", "<p>CH<sub>4</sub> km<sup><em>2</em></sup> <kbd>K</kbd></p>"],
    [
      "<details><summary>Solution</summary>It is **4**.</details>\nNext",
      `${formatDetails("Solution", "<p>It is <strong>4</strong>.</p>")}<p>Next</p>`,
    ],
    [
      "<details>\n    <summary><b>Why</b></summary>\n\n- a\n</details>\n2. b",
      `${formatDetails("Why", "<ul><li>a</li></ul>")}<ol start=2><li>b</li></ol>`,
    ],
    [`<details>\n\n<summary>T</summary>\n\n${TABLE}\n</details>\n\nEnd`, `${formatDetails("T", TABLE_HTML)}<p>End</p>`],
    ["<details>\n\na\n</details>\n---", `${formatDetails("Details", "<p>a</p>")}<hr></hr>`],
    ["<details>\n\n- a</details>\n\nEnd", `${formatDetails("Details", "<ul><li>a</li></ul>")}<p>End</p>`],
    [
      "1. Q? <details><summary>A</summary>4</details>\n2. R",
      `<ol><li>Q?${formatDetails("A", "<p>4</p>")}</li><li>R</li></ol>`,
    ],
    [
      "<details><summary>A</summary>\n<details><summary>B</summary>\nb\n</details>\na\n</details>",
      formatDetails("A", `${formatDetails("B", "<p>b</p>")}<p>a</p>`),
    ],
  ],
  "bullets indented by two spaces nest in a numbered item": [
    [
      "1. Pack\n  - a\n    - b\n  - c\n2. Leave",
      "<ol><li>Pack<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul></li><li>Leave</li></ol>",
    ],
    [
      "9. a\n\n   * b\n\n10. c\n\n   * d",
      "<ol start=9><li>a<ul><li>b</li></ul></li><li>c<ul><li>d</li></ul></li></ol>",
    ],
    ["1. a\n- b", "<ol><li>a</li></ol><ul><li>b</li></ul>"],
  ],
  "an unindented table ends the preceding list item": [
    [
      `1. **Stock:**\n${TABLE}\n2. Next`,
      `<ol><li><strong>Stock:</strong></li></ol>${TABLE_HTML}<ol start=2><li>Next</li></ol>`,
    ],
    ["- Stock\na | b\n--|--\n1 | 2", `<ul><li>Stock</li></ul>${TABLE_HTML}`],
    [`> Stock\n${TABLE}`, `<blockquote><p>Stock</p></blockquote>${TABLE_HTML}`],
    ["- Stock\na | b\nc", "<ul><li>Stock\na | b\nc</li></ul>"],
  ],
  "a bare URL ends at CJK punctuation": [
    [
      "文档在 https://example.com/help，请先阅读。",
      `<p>文档在 ${formatLink("https://example.com/help")}，请先阅读。</p>`,
    ],
    [
      "（https://a.example/北京）**注意**https://b.example查看",
      `<p>（${formatLink("https://a.example/北京")}）<strong>注意</strong>${formatLink("https://b.example")}查看</p>`,
    ],
    ["见：www.example.com/a。好", `<p>见：${formatLink("http://www.example.com/a", "www.example.com/a")}。好</p>`],
    ["[a](https://example.com/a，b)", `<p>${formatLink("https://example.com/a，b", "a")}</p>`],
  ],
  "directive fences are hidden": [
    [':::writing{variant="email"}\nDear Ana,\n\n- a\n:::\nEnd', "<p>Dear Ana,</p><ul><li>a</li></ul><p>End</p>"],
    [':::writing{id="1" subject="Late again"}\nHi\n:::', "<p><strong>Subject: Late again</strong></p><p>Hi</p>"],
    [":::warning Hot oven\nWait.\n:::", "<p>WARNING<strong>Hot oven</strong></p><p>Wait.</p>"],
    ["a ::: b\n\n:::", "<p>a ::: b</p><p>:::</p>"],
  ],
};

for (const [behavior, cases] of Object.entries(CASES))
  describe(behavior, () => {
    test.for(cases)("%j", ([markdown, expected]) => expect(renderOutline(markdown)).toBe(expected));
  });

// An outline is identical for an element and for its tags rendered as text, so this test checks the HTML.
test("paired inline tags are elements, not escaped text", () => {
  const markdown = "CH<sub>4</sub> km<sup>2</sup> <kbd>K</kbd> <mark>m</mark> <u>u</u>";
  expect(renderBlocksToHtml(parseIncrementally([...markdown]))).toContain(markdown);
});

test.for([
  'x<sub class="a">1</sub> <details open><summary>a</summary></details>',
  "Use the <sub> or <details> tag, and </sup> or </details> to end it.",
  "Option<U> and </U>, \\<sub>1\\</sub>, <span>a</span>",
  "<summary>Adds two numbers.</summary>",
])("a tag that is unpaired, has attributes or is not on the allowlist stays text: %j", (markdown) => {
  renderOutline(markdown);
  const html = renderBlocksToHtml(parseIncrementally([...markdown]));
  expect(html.match(/<\w+/g)).toEqual(["<div", "<p"]);
  expect(buildOutline(html)).toBe(`<p>${markdown.replaceAll("\\", "")}</p>`);
});

test.for([
  [raw`F = ma \tag{4}`, false, "F=ma(4)"],
  [raw`a \tag*{A}`, false, "aA"],
  [raw`\text{batch_size} \times 4`, false, "batch_size×4"],
  [raw`\textbf{R&D #1 a^b 5%}`, false, "R&D#1a^b5%"],
  [raw`\text{if $x_1$ a_b} y_2`, false, "ifx1a_by2"],
  [raw`50% + $3 + \text{$4}`, true, "50%+$3+$4"],
  [raw`\begin{aligned} a \tag{1} \\ b \tag{2} \end{aligned}`, true, "a(1)b(2)"],
  [raw`\begin{equation} a \label{eq:a_b} \end{equation}`, false, "a"],
  [raw`\begin{eqnarray} a &=& b \end{eqnarray}`, true, "a=b"],
  [raw`\begin{multline*} a \\ b \end{multline*}`, true, "ab"],
  [raw`\def\f#1{#1#1} \f{a} % note`, true, "aa"],
])("KaTeX typesets %j with all of its characters", ([source, isDisplayMode, expected]) => {
  const { tex, displayMode } = normalizeTex(source, isDisplayMode);
  const html = katex.renderToString(tex, { displayMode, output: "html", strict: "ignore" });
  expect(buildOutline(html).replace(/[\s\u200b]/g, "")).toBe(expected);
});

test.for([
  raw`\color{#ff0000} x + \textcolor{#36c}{y_1}`,
  raw`\colorbox{#ffff00}{$x^2$} \fcolorbox{red}{#eee}{$F_1 = ma$}`,
  raw`\fbox{$x^2$} \raisebox{1pt}{$x_1$}`,
  raw`\text{if $x^{a_{1}} > \frac{1}{\sqrt{2}}$ holds}`,
])("the valid formula %j reaches KaTeX unchanged", (source) => {
  expect(() => katex.renderToString(source)).not.toThrow();
  expect(normalizeTex(source, false).tex).toBe(source);
});
