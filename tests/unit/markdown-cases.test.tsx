import { tests as examples } from "commonmark-spec";
import { describe, expect, test } from "vitest";
import { splitPromptParts } from "@/features/message/prompt-parts";
import { extractThinkTagReasoning } from "@/lib/gateway/think-tag";
import { renderBlocksToHtml, parseIncrementally, renderMarkdownToHtml } from "../support/markdown";
import { buildOutline, renderOutline } from "../support/markdown-outline";

const formatTableRow = (...texts) => `<tr>${texts.map((text) => `<td>${text}</td>`).join("")}</tr>`;

test.for([
  [
    "currency in bold text",
    "Lunch is **$12.50** and dinner is $30, so bring $45.",
    "<p>Lunch is <strong>$12.50</strong> and dinner is $30, so bring $45.</p>",
  ],
  [
    "currency and inline math",
    "Sales rose from $40K to $2M, and $x^2$ is the curve.",
    "<p>Sales rose from $40K to $2M, and ⟨x^2⟩ is the curve.</p>",
  ],
  [
    "trailing currency signs",
    "Entre 5 $ et 10 $. Ou 5$ et 10$, soit 3,50 $/kg ou 7 $/lb.",
    "<p>Entre 5 $ et 10 $. Ou 5$ et 10$, soit 3,50 $/kg ou 7 $/lb.</p>",
  ],
  [
    "currency, shell variables and inline math",
    "$5-$10, US$3 or CA$4, $HOME/$USER, the $n$th, $ a^2 $, $2x$",
    "<p>$5-$10, US$3 or CA$4, $HOME/$USER, the ⟨n⟩th, ⟨ a^2 ⟩, ⟨2x⟩</p>",
  ],
  [
    "math delimiters in fenced code",
    "```bash\necho \"$1 costs $5\" $$; grep '\\(a\\)' f\n```",
    `<pre>${JSON.stringify("echo \"$1 costs $5\" $$; grep '\\(a\\)' f\n")}</pre>`,
  ],
  [
    "backslash math delimiters",
    "The area is \\(\\pi r^2\\), so \\[ r = \\sqrt{A/\\pi} \\]",
    "<p>The area is ⟨\\pi r^2⟩, so ⟪ r = \\sqrt{A/\\pi} ⟫</p>",
  ],
  [
    "escaped citation and display math",
    "As \\[1\\] says:\n$$\\begin{aligned}\n- a\n\\end{aligned}$$ here\nNext",
    "<p>As [1] says:</p>⟪\\begin{aligned}\n- a\n\\end{aligned}⟫<p>here</p><p>Next</p>",
  ],
  ["display math in a list item", "1. First\n   \\[ a+b \\]\n2. Second", "<ol><li>First⟪a+b⟫</li><li>Second</li></ol>"],
  [
    "multiline display math in a list item",
    "1. First\n   \\[\n   a\n   + b\n   \\]\n2. Second",
    "<ol><li>First⟪a\n+ b⟫</li><li>Second</li></ol>",
  ],
  [
    "bold text next to CJK punctuation",
    "请先看**“安装步骤”**再继续。**提醒：**记得备份。",
    "<p>请先看<strong>“安装步骤”</strong>再继续。<strong>提醒：</strong>记得备份。</p>",
  ],
  [
    "nested fence of a different length",
    "````markdown\n```js\nlet a\n```\n````\nDone.",
    '<pre>"```js\\nlet a\\n```\\n"</pre><p>Done.</p>',
  ],
  [
    "nested fence of the same length",
    "```markdown\n```js\nlet a\n```\n```\nDone.",
    '<pre>"```js\\nlet a\\n"</pre><pre>"Done.\\n"</pre>',
  ],
  [
    "fenced code in a list item",
    "- Copy:\n  ```sh\n  cp <src> <dst> && ls\n  ```",
    '<ul><li>Copy:<pre>"cp <src> <dst> && ls\\n"</pre></li></ul>',
  ],
  ["single tildes", "Allow 3~5 days or 8~9 weeks.", "<p>Allow 3~5 days or 8~9 weeks.</p>"],
  [
    "line breaks in a table cell",
    "| a |\n|---|\n| eggs<br>milk<br/>rice |",
    formatTableRow("eggs<br></br>milk<br></br>rice"),
  ],
  [
    "pipes in math in a table cell",
    "| a | b |\n|---|---|\n| distance | $|a-b|$ |\n|$5|$6|",
    formatTableRow("distance", "⟨|a-b|⟩") + formatTableRow("$5", "$6"),
  ],
  [
    "currency in arithmetic",
    "5 $ × 3 = 15 $, puis 100 $ + 15 $ = 115 $. Paul ($$) ou Toqué ($$).",
    "<p>5 $ × 3 = 15 $, puis 100 $ + 15 $ = 115 $. Paul ($$) ou Toqué ($$).</p>",
  ],
  [
    "math",
    "CO$_2$, 5$\\times$3, $]0,1[$, $.5$, $3 cm + 4 cm$",
    "<p>CO⟨_2⟩, 5⟨\\times⟩3, ⟨]0,1[⟩, ⟨.5⟩, ⟨3 cm + 4 cm⟩</p>",
  ],
  ["math", "So $$\nx = 1\n$$\n\nThen **more**.", "<p>So ⟪\nx = 1\n⟫</p><p>Then <strong>more</strong>.</p>"],
  ["math", "$$\nx = 1\n\nNever **closed**.", "⟪x = 1⟫<p>Never <strong>closed</strong>.</p>"],
  [
    "math",
    "\\begin{align}\na \\\\\nb\n\\end{align} so **c**",
    "⟪\\begin{align}a \\\\\nb\n\\end{align}⟫<p>so <strong>c</strong></p>",
  ],
  [
    "pipes in code and extra table cells",
    "| a $ | b_c $ |\n|---|---|\n| `x || y` | $$|x|$$ | extra |",
    formatTableRow("<code>x || y</code>", "⟪|x|⟫ | extra"),
  ],
  [
    "numbers",
    "1267650600228229401496703205376. That is 2^100",
    "<p>1267650600228229401496703205376. That is 2^100</p>",
  ],
  ["angle brackets in text", "Put <your name> in List<String>.", "<p>Put <your name> in List<String>.</p>"],
  ["links", "[a](javascript:alert(1)) [b](data:text/html,x) [c](/api/models) <vbscript:x>", "<p>a b c vbscript:x</p>"],
])("%s: %j", ([, markdown, expected]) => {
  expect(renderOutline(markdown)).toContain(expected);
});

test("HTML markup in an answer creates no element", () => {
  expect(renderMarkdownToHtml('<script>alert(1)</script>\n\n<img src=x onerror="alert(1)"> <b>bold</b>')).not.toMatch(
    /<(script|img|b)\b/,
  );
});

test("a partial frame renders both tildes, and an incomplete link as its label", () => {
  const renderLastFrame = (text) => {
    let lastBlocks;
    parseIncrementally([...text], { onFrame: (blocks) => (lastBlocks = blocks) });
    return buildOutline(renderBlocksToHtml(lastBlocks));
  };
  expect(renderLastFrame("Allow 3~5 days or 8~")).toBe("<p>Allow 3~5 days or 8~</p>");
  expect(renderLastFrame("See [the guide](https://exa")).toBe("<p>See the guide</p>");
  expect(renderLastFrame("It costs $5 and **matters a lo")).toBe(
    "<p>It costs $5 and <strong>matters a lo</strong></p>",
  );
});

test("a prompt is rendered verbatim, except for fenced code", () => {
  for (const text of ["2*3*4", "# retry once", "[Ana]:hello", "```never closed\nx"])
    expect(splitPromptParts(text)).toEqual([{ text }]);
  expect(splitPromptParts("Why?\n````md\n```\n````\n*Thanks*")).toEqual([
    { text: "Why?" },
    { text: "```", language: "md" },
    { text: "*Thanks*" },
  ]);
});

test.for([
  ["Use the `<think>` tag, then `</think>`.", "", "Use the `<think>` tag, then `</think>`."],
  ["\n<think>add a < b</think>\n\nFour.", "add a < b", "Four."],
  ["add them</think>Four.", "", "add them</think>Four."],
  ["<think>never ends</th", "never ends</th", ""],
  ["<thi", "", "<thi"],
])("only a leading think tag is extracted as reasoning: %j", async ([answer, reasoning, content]) => {
  for (const chunks of [[answer], [...answer]]) {
    const textByEventType = { "reasoning.delta": "", "content.delta": "", end: "" };
    for await (const { type, text = "" } of extractThinkTagReasoning([
      ...chunks.map((text) => ({ type: "content.delta", text })),
      { type: "end" },
    ]))
      textByEventType[type] += text;
    expect([textByEventType["reasoning.delta"], textByEventType["content.delta"]]).toEqual([reasoning, content]);
  }
});

describe("the CommonMark examples", () => {
  const restoreTabs = (text) => text.replaceAll("→", "\t");
  // The renderer outputs a relative link as its label, and an image as a link or as its alt text.
  const removeRelativeLinks = (text) =>
    text
      .replace(/<a href=(?!https?:\/\/|mailto:)[^>]*>(.*?)<\/a>/gis, "$1")
      .replace(/<img alt=(.*?) src=(?!https?:)[^>]*><\/img>/gs, "$1");

  /** Maps each deviation from the CommonMark specification to a predicate that matches the affected examples. */
  const SPEC_DEVIATIONS = {
    "raw HTML is text": ({ markdown, section }) =>
      /HTML/.test(section) || /<(\/?[a-z][a-z\d]*[\s>/]|!--)/i.test(markdown),
    "a bare URL is a link": ({ markdown }) => /https?:\/\/|@\w/.test(markdown),
    "\\(…\\) and \\[…\\] are math": ({ markdown }) => /\\[([]/.test(markdown),
  };

  test("render identically when streamed, and differ from the specification only in the listed deviations", () => {
    const deviationCounts = {};
    for (const example of examples) {
      if (renderOutline(restoreTabs(example.markdown)) === removeRelativeLinks(buildOutline(restoreTabs(example.html))))
        continue;
      const reason =
        Object.keys(SPEC_DEVIATIONS).find((name) => SPEC_DEVIATIONS[name](example)) ?? `unexplained: ${example.number}`;
      deviationCounts[reason] = (deviationCounts[reason] ?? 0) + 1;
    }
    expect([examples.length, deviationCounts]).toEqual([
      652,
      { "raw HTML is text": 71, "a bare URL is a link": 5, "\\(…\\) and \\[…\\] are math": 1 },
    ]);
  });
});

test("a list that is split into several elements keeps every item and its numbering", () => {
  const html = renderMarkdownToHtml(Array.from({ length: 250 }, (_, index) => `${index + 5}. Item`).join("\n"));
  expect([html.match(/<li>/g).length, html.match(/start="\d+"/g)]).toEqual([
    250,
    ['start="5"', 'start="105"', 'start="205"'],
  ]);
});
