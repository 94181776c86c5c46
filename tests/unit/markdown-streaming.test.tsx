import { tests as examples } from "commonmark-spec";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MarkdownDocument } from "@/features/markdown/streaming/markdown-document";
import { currentParse } from "@/features/markdown/syntax/source-line";
import { ANSWER_WORKLOADS } from "../bench/workloads.mjs";
import { renderBlocksToHtml, parseIncrementally, renderMarkdownToHtml } from "../support/markdown";
import { splitRandomly, createSeededRandom } from "../support/random";

const LINE_PREFIXES = [
  "",
  "",
  "",
  "",
  "- ",
  "- ",
  "* ",
  "1. ",
  "2. ",
  "> ",
  "  ",
  "   ",
  "    ",
  "  - ",
  "> - ",
  "# ",
  "- [x] ",
  "\t",
];
const BLOCK_LINES = [
  "",
  "",
  "",
  "```",
  "```js",
  "~~~",
  "$$",
  "\\[",
  "\\]",
  "---",
  "===",
  "| a | b |",
  "|---|:-:|",
  "| $|x|$ | 2 |",
  "[ref]: https://a.example",
  '"title"',
  "[^n]: note",
  "\\begin{aligned}",
  "\\end{aligned}",
  "+ \\alpha",
  "<details>",
  "<summary>S</summary>",
  "</details>",
  ":::note",
  ":::",
];
const INLINE_TOKENS = [
  "word",
  "mot été",
  "**",
  "*",
  "_",
  "`",
  "~~",
  "[ref]",
  "[^n]",
  "[",
  "](https://b.example)",
  "$x^2$",
  "$5",
  "\\(y\\)",
  "<br>",
  "<sub>",
  "</sub>",
  "\\[a=b\\]",
  "，",
  "www.c.example",
  "&amp;",
  "\\",
  "|",
  "北京",
  "plain words go on and on ".repeat(9),
];

const inlineTextArbitrary = fc
  .array(fc.tuple(fc.constantFrom(...INLINE_TOKENS), fc.constantFrom(" ", " ", "")), { maxLength: 7 })
  .map((pairs) => pairs.flat().join(""));
const lineArbitrary = fc.oneof(fc.constantFrom(...BLOCK_LINES), inlineTextArbitrary);
// Lines are repeated, because short blocks do not exercise the optimizations for long blocks.
const repeatedLineArbitrary = fc
  .tuple(fc.constantFrom(...LINE_PREFIXES), lineArbitrary, fc.constantFrom(1, 1, 1, 2, 5))
  .map(([prefix, text, count]) => `${prefix}${text}\n`.repeat(count));
const specExampleArbitrary = fc.constantFrom(...examples.map(({ markdown }) => markdown.replaceAll("→", "\t")));
const documentArbitrary = fc
  .array(fc.oneof({ arbitrary: repeatedLineArbitrary, weight: 6 }, { arbitrary: specExampleArbitrary, weight: 1 }), {
    maxLength: 16,
    size: "max",
  })
  .map((parts) => parts.join(""));

test("any chunking of any document produces the same HTML as a single parse", async () => {
  await fc.assert(
    fc.property(
      documentArbitrary,
      fc.iterator(fc.noBias(fc.nat()), { minLength: Infinity }),
      fc.constantFrom(3, 25, 200),
      fc.constantFrom(4, 40),
      (text, randomNumbers, maxChunkLength, elisionIntervalCharacters) => {
        const chunks = splitRandomly(text, (bound) => randomNumbers.next().value % bound, maxChunkLength);
        expect(renderBlocksToHtml(parseIncrementally(chunks, { elisionIntervalCharacters }))).toBe(
          renderMarkdownToHtml(text),
        );
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 60) },
  );
}, 3_600_000);

const generateText = (count, createSegment) =>
  Array.from({ length: count }, (_, index) => createSegment(index)).join("");
const LONG_DOCUMENTS = {
  answer: ANSWER_WORKLOADS.answer20k(),
  code: ANSWER_WORKLOADS.code600(),
  list: generateText(400, (index) => `${index + 1}. Item **${index}** of the list\n`),
  "nested list": `- Top\n${generateText(400, (index) => `  - Item ${index} of the list\n`)}`,
  "code in a list": `1. Run:\n\n   \`\`\`sh\n${generateText(400, (index) => `   echo line ${index}\n`)}   \`\`\`\n2. Done`,
  table: `| a | b |\n|---|---|\n${generateText(400, (index) => `| row ${index} | $x_{${index}}$ |\n`)}`,
  quote: generateText(200, (index) => `> Paragraph ${index} of the quote.\n>\n`),
  paragraph: generateText(300, (index) => `Sentence ${index} has *stress*, a_name, costs $5 and cites [${index}]. `),
  transcript: generateText(300, (index) => `[00:${index}] **Ana:** says a few words\n`),
  "paragraph without spaces": "明天去北京开会，然后回来。".repeat(700),
  "details element": `<details>\n<summary>Proof</summary>\n\n${generateText(300, (index) => `Step ${index} of the proof.\n\n`)}</details>`,
  directive: `:::writing{variant="email"}\n${generateText(300, (index) => `Paragraph ${index} of the letter.\n\n`)}:::`,
  "list with two-space bullets": generateText(200, (index) => `${index % 9}. Item\n  - Bullet ${index}\n`),
  "two-space bullet list": `1. Top\n${generateText(400, (index) => `  - Item ${index} of the list\n`)}`,
  "table under an item": `1. Stock:\n| a | b |\n|---|---|\n${generateText(400, (index) => `| row ${index} | 2 |\n`)}`,
  "paragraph with tags": generateText(300, (index) => `Sample ${index} has CH<sub>4</sub> in it. `),
  "answer after an unclosed formula": `\\[\nx = 1\n\n${generateText(600, (index) => `+ ${index}\n\n`)}`,
  "headings without blank lines": generateText(200, (index) => `## Part ${index}\nSome words here.\n`),
};

test.for(Object.keys(LONG_DOCUMENTS))("the text parsed per delta stays bounded in a long %s", (name) => {
  let maxParsedLength = 0;
  const onFrame = () => (maxParsedLength = Math.max(maxParsedLength, currentParse.source.length));
  const blocks = parseIncrementally(splitRandomly(LONG_DOCUMENTS[name], createSeededRandom(3), 120), { onFrame });
  expect(maxParsedLength).toBeLessThan(2200);
  expect(renderBlocksToHtml(blocks)).toBe(renderMarkdownToHtml(LONG_DOCUMENTS[name]));
  expect(renderBlocksToHtml(new MarkdownDocument().update(LONG_DOCUMENTS[name]))).toBe(
    renderMarkdownToHtml(LONG_DOCUMENTS[name]),
  );
});

test("delimiters inside fenced code do not trigger the plain-text fallback", () => {
  expect(new MarkdownDocument().update(`\`\`\`json\n${"[1,2],".repeat(3000)}\n\`\`\`\nDone`)).toHaveLength(2);
});

test("a finished block keeps its object identity, unless a later definition resolves one of its references", () => {
  const document = new MarkdownDocument();
  const initialText = "Untouched.\n\nSee [the guide] and a note[^1].\n\nMore.\n\n";
  document.update(initialText.slice(0, 15));
  const blocksBeforeUpdate = document.update(initialText);
  const blocksAfterUpdate = document.update(`${initialText}[The Guide]: https://example.com\n[^1]: The note.\n`);
  expect(blocksAfterUpdate[0]).toBe(blocksBeforeUpdate[0]);
  expect(blocksAfterUpdate[1].children.map(({ type }) => type)).toEqual([
    "text",
    "linkReference",
    "text",
    "footnoteReference",
    "text",
  ]);
});

test.for([
  ["quotes", `${">".repeat(5000)} deep`],
  ["lists", `${"- ".repeat(5000)}deep`],
  ["indentation", generateText(500, (depth) => `${"  ".repeat(depth)}- deep\n`)],
  ["brackets", `${"[".repeat(5000)}deep${"]".repeat(5000)}`],
  ["emphasis", `${"*a **b ".repeat(5000)}deep`],
  ["lines of emphasis", "*a\n".repeat(30_000)],
  ["formula openers", "\\( ".repeat(6000)],
  ["one line", "x".repeat(1_000_000)],
])("pathological %s fall back to plain text", ([, text]) => {
  expect(new MarkdownDocument().update(text)).toBeNull();
});

test.for([
  "Some **bold words**, *stress*, __more__, ~~gone~~ and `some code` here.",
  "See [the guide](https://example.com/a_b) and ![a chart](https://example.com/c.png) now.",
  "Area $\\pi r^2$ or \\(a_1\\), so \\[ r = \\sqrt{A} \\] and $$x_1$$ hold.",
  "Before\n\n$$\n\\frac{a}{b}\n+ c_1\n$$\n\n\\[\n\\alpha\n\\]\n\nAfter",
  "Intro\n| one | two |\n|---|---|\n| eggs<br>milk | **b** |\n",
  "Steps\n- first\n- [x] second\n  1. third\n\n## Title\n\n---\n\n```js\nlet a\n```\nEnd &amp; more",
  "CH<sub>4</sub>\n\n<details>\n<summary>Why</summary>\n\nSo.\n\n</details>\n\nEnd",
  "So\n\\begin{aligned}\np &= 2\n\n+ q\n\\end{aligned}\n\nLet A be \\begin{pmatrix} 1 \\\\ 2 \\end{pmatrix} here",
  ':::writing{variant="email" id="a_1"}\nDear Ana\n:::\nEnd',
])("no frame of %j shows its syntax", (text) => {
  const onFrame = (blocks) => {
    const html = renderBlocksToHtml(blocks).replace(/<span class="[^"]*formulaPlaceholder[^>]*>[^<]*/g, "");
    expect(html.replace(/<[^>]*>/g, "")).not.toMatch(/[*_`$\\|#[\]-]|~~|&lt;|&amp;a|https/);
    expect(html).not.toMatch(/<h[12][^>]*>(Steps|Intro)|href="(?![^"]*(a_b|png)")/);
  };
  parseIncrementally([...text], { onFrame });
});
