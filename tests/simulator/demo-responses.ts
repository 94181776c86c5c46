import { readFileSync } from "node:fs";
import { join } from "node:path";
import { requestsWebSearch } from "./billing";
import { createCitationDelta, createImageDelta } from "./completion";
import { STREAM_FAILURES, JSON_BODY_FAILURES, HTTP_ERROR_RESPONSES } from "./failures";

const FAILURE_NAMES = [
  ...Object.keys(HTTP_ERROR_RESPONSES),
  ...Object.keys(STREAM_FAILURES),
  ...Object.keys(JSON_BODY_FAILURES),
  "length",
  "silence",
];

const DEMO_ANSWERS = [
  `This answer is **simulated**, so it will not fit your question. It shows how one reads.

A plain copy of a SQLite file can miss commits that still sit in its \`-wal\` file. Take a snapshot instead:

\`\`\`sql
-- safe while the app is writing
VACUUM INTO 'backup/chat.db';
\`\`\`

1. Stop this answer halfway, and watch its estimated cost turn into the billed one.
2. Open the same address in a second browser.
3. Send \`fail\` to see every way in which a request can go wrong.`,
  String.raw`Another **simulated** answer. Duration is the average wait for your money, weighted by present value:

$$
D = \frac{1}{P} \sum_{t=1}^{T} t \, \frac{C_t}{(1 + y)^t}
$$

| Coupon | Duration at $y = 5\%$ | Price |
| --- | ---: | ---: |
| 0% | 10.0 years | $61.39 |
| 5% | 8.1 years | $100.00 |
| 10% | 7.3 years | $138.61 |

> Only a bond without coupons has a duration equal to its maturity.`,
  `A third **simulated** answer, with a diagram to draw and a page to preview.

\`\`\`mermaid
flowchart TD
  phone[Phone] --> tunnel[Tunnel] --> mac[Mac]
  mac -->|one key| models[Every model]
  mac --> db[(SQLite)]
\`\`\`

\`\`\`html
<h1>Tally</h1>
<button onclick="this.textContent++">0</button>
\`\`\``,
];

const DEMO_IMAGE = readFileSync(join(import.meta.dirname, "../../public/icons/any-512.png"));
const SEARCH_RESPONSE = {
  text: "This search is **simulated**. A real one cites what it read [1], and its fee is part of the answer's cost [2].",
  lastDelta: createCitationDelta(
    ["https://example.org/sources", "How sources are listed"],
    ["https://example.com/fees", "What a search costs"],
  ),
};

const DEMO_REASONING =
  "The question is not one that I can read, since I follow a script. I will pick the next prepared answer and write it at the pace of a real model. ";

/** Returns the entries of `DEMO_ANSWERS` in rotation. The prompt "fail NAME" simulates the failure with that name. */
export function createDemoResponse(prompt, body) {
  const streamRate = { charactersPerDelta: 4, deltasPerSecond: 70 };
  const [command, failureName] = prompt.trim().toLowerCase().split(/\s+/);
  const text = DEMO_ANSWERS[Math.floor(body.messages.length / 2) % DEMO_ANSWERS.length];
  if (command !== "fail" && requestsWebSearch(body)) return { ...streamRate, ...SEARCH_RESPONSE };
  if (command !== "fail" && body.modalities)
    return { ...streamRate, text: "A **simulated** picture.", lastDelta: createImageDelta(DEMO_IMAGE) };
  if (command !== "fail")
    return {
      ...streamRate,
      text,
      reasoning: /sage|horizon|thinking/.test(body.model) ? DEMO_REASONING.repeat(2) : undefined,
    };
  if (!FAILURE_NAMES.includes(failureName))
    return {
      ...streamRate,
      text: `Send \`fail\` and one of these:\n\n${FAILURE_NAMES.map((name) => `- ${name}`).join("\n")}`,
    };
  if (failureName in HTTP_ERROR_RESPONSES) return { errorResponse: failureName };
  if (failureName === "silence") return { pauseAt: "headers" };
  return {
    ...streamRate,
    text: text.slice(0, 150),
    ...(failureName === "length" ? { finishReason: failureName } : { streamFailure: failureName }),
  };
}
