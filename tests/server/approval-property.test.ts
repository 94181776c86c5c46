import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MODELS } from "../simulator/catalog";
import { createApprovalAgent, sendRequestForApproval, setApprovalRequired } from "../support/pending-approvals";
import "../support/fast-check-setup";
import { createSuiteFixture } from "../support/test-fixture";

const fixture = createSuiteFixture();

const BIG_INTEGER = "1879012345678901249";
// Fragments of a JSON string literal. Several are different encodings of the same character.
const LITERAL_FRAGMENTS = String.raw`yes é \u00e9 \u00E9 😀 \ud83d\ude00 / \/ \n \u000a \r\n \" \\ \u0079 {,}:`.split(
  " ",
);
const INSERTIONS = ["X", "Ω 🧪", "X\tX", "$&"];

/** In each template, "~" marks whitespace and `<N>` marks text N. `<MORE>` is where the next turn adds messages. */
const TEMPLATES_BY_PATH = {
  "/v1/messages": `"max_tokens"~:~100~,~"system":~[~{"type":"text",~"text":~<0>~}]~,"messages"~:~[~{"role":"user","content":<1>},
    ~{"role":"assistant","content":[{"type":"tool_use","id":"call_0","name":"Bash","input":~{"id":~${BIG_INTEGER}~,"ratio":1.0}}]}~,
    {~"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":~<2>}~,~{"type":"text","text":<3>~}]}<MORE>~]`,
  "/v1/responses": `"max_output_tokens":100,~"instructions"~:~<0>~,"input":~[{"role":"user","content":~<1>}~,
    {"type":"function_call","call_id":"call_0","name":"Bash","arguments":"{\\"id\\":${BIG_INTEGER}}"},
    ~{"type":"function_call_output","call_id":"call_0","output"~:<2>},~{"role":"user","content":[{"type":"input_text","text":~<3>}]}<MORE>]~,
    "tools":[{"type":"function","name":"Bash","parameters":{"type":"object","maxProperties":~${BIG_INTEGER}}}]`,
  "/v1/chat/completions": `"max_tokens":100,"temperature":~1.0,"messages":[~{"role":"system","content":~<0>},{"role":"user","content":<1>~},
    {"role":"assistant","content":"Running.","tool_calls":[{"id":"call_0","type":"function","function":{"name":"Bash","arguments":"{}"}}]}~,
    {"role":"tool","tool_call_id":"call_0","content":~<2>~},~{"role":"user","content"~:<3>}<MORE>~],
    "tools":[{"type":"function","function":{"name":"Bash","parameters":{"type":"object","maxProperties":~${BIG_INTEGER}}}}]`,
};
// Text indexes in the order of the approval sheet: newest first, system prompt last. Text 1 is history, which only the
// JSON view shows.
const SHEET_ORDER = [3, 2, 0];

const fragmentsArbitrary = fc
  .oneof(fc.constant(["yes"]), fc.array(fc.constantFrom(...LITERAL_FRAGMENTS)))
  // Upstream rejects a blank message.
  .filter((fragments) => JSON.parse(`"${fragments.join("")}"`).trim() !== "");
const editArbitrary = fc.record({ start: fc.nat(6), length: fc.nat(3), insertion: fc.constantFrom(...INSERTIONS) });
const caseArbitrary = fc.record({
  texts: fc.array(fc.record({ fragments: fragmentsArbitrary, edit: fc.option(editArbitrary, { freq: 2 }) }), {
    minLength: 4,
    maxLength: 4,
  }),
  whitespace: fc.array(fc.constantFrom("", " ", "\n\t", "\r\n  "), { minLength: 1 }),
  usesJsonEditor: fc.boolean(),
});

function buildLiteral({ fragments, edit }) {
  const insertedText = edit && JSON.stringify(edit.insertion).slice(1, -1);
  return `"${(edit ? fragments.toSpliced(edit.start, edit.length, insertedText) : fragments).join("")}"`;
}

function buildBody(template, literals, whitespace, laterMessages = "") {
  let gapIndex = 0;
  return `~{~"model"~:~"${MODELS.horizon}"~,"provider":~{~"data_collection"~:~"deny"}~,${template}~}~`
    .replaceAll("~", () => whitespace[gapIndex++ % whitespace.length])
    .replace("<MORE>", () => laterMessages)
    .replace(/<(\d)>/g, (_, index) => literals[index]);
}

test.for(Object.entries(TEMPLATES_BY_PATH))(
  "%s forwards the original bytes except for the edited text, in the edited turn and the next",
  async ([path, template]) => {
    const agent = await createApprovalAgent(fixture.client);
    const property = fc.asyncProperty(caseArbitrary, async ({ texts, whitespace, usesJsonEditor }) => {
      const options = { path, headers: { "x-claude-code-session-id": randomUUID() } };
      const originalLiterals = texts.map(({ fragments }) => buildLiteral({ fragments, edit: null }));
      const editedLiterals = texts.map((text, index) =>
        usesJsonEditor || index !== 1 ? buildLiteral(text) : originalLiterals[index],
      );

      await setApprovalRequired(fixture.client, agent, true);
      const pendingRequest = await sendRequestForApproval(
        fixture,
        agent,
        buildBody(template, originalLiterals, whitespace),
        options,
      );
      let approval;
      if (usesJsonEditor) {
        let json = await pendingRequest.getJson();
        let cursor = 0;
        originalLiterals.forEach((literal, index) => {
          const start = json.indexOf(`: ${literal}`, cursor) + 2;
          json = json.slice(0, start) + editedLiterals[index] + json.slice(start + literal.length);
          cursor = start + editedLiterals[index].length;
        });
        approval = { json };
      } else {
        const edits = SHEET_ORDER.map((index, rowIndex) => ({
          ...pendingRequest.texts[rowIndex],
          text: JSON.parse(editedLiterals[index]),
        }));
        approval = { edits };
      }
      expect((await pendingRequest.approve(approval)).raw).toBe(buildBody(template, editedLiterals, whitespace));

      // The next turn repeats an edited text as a new message, which must be forwarded unchanged.
      await setApprovalRequired(fixture.client, agent, false);
      const laterMessages = `,{"role":"assistant","content":"Done."},{"role":"user","content":${originalLiterals[3]}}`;
      await agent.sendTurn(buildBody(template, originalLiterals, whitespace, laterMessages), options);
      expect(fixture.upstream.calls.at(-1).raw).toBe(buildBody(template, editedLiterals, whitespace, laterMessages));
    });
    await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 15) });
  },
);
