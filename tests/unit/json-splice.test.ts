import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyTextareaChange } from "@/features/xray/line-endings";
import { rewriteJsonValue } from "@/lib/api-formats/json-splice";
import { restoreWhitespace } from "@/lib/api-formats/json-whitespace";
import { indentJson } from "@/protocol/json-tokens";
import "../support/fast-check-setup";

const jsonArbitrary = fc.json({ maxDepth: 3 }).map((json) => JSON.parse(JSON.stringify(JSON.parse(json))));

test("restoreWhitespace reverses indentJson, and a rewritten value parses to the expected value", async () => {
  const property = fc.property(jsonArbitrary, jsonArbitrary, fc.nat(3), (originalValue, updatedValue, indent) => {
    const source = JSON.stringify(originalValue, null, indent);
    expect(indentJson(source)).toBe(JSON.stringify(originalValue, null, 2));
    expect(restoreWhitespace(source, indentJson(source))).toBe(source);
    expect(JSON.parse(restoreWhitespace(source, JSON.stringify(updatedValue, null, 2)))).toEqual(updatedValue);
    expect(JSON.parse(rewriteJsonValue(source, updatedValue))).toEqual(updatedValue);
  });
  await fc.assert(property);
});

test("changing or removing one tool keeps the source text of the others", () => {
  const toolSource = '{ "max": 1879012345678901249, "name": "caf\\u00e9" }';
  const source = `[{"type": "search"}, ${toolSource}]`;
  const [, tool] = JSON.parse(source);
  expect(rewriteJsonValue(source, [{ type: "search", uses: 3 }, tool])).toBe(
    `[{"type": "search","uses":3}, ${toolSource}]`,
  );
  expect(rewriteJsonValue(source, [tool])).toBe(`[ ${toolSource}]`);
});

test("typing in a textarea keeps the carriage returns of the other lines", () => {
  expect(applyTextareaChange("a\r\nb\r\nc\rd", "a\nB!\nc\nd")).toBe("a\r\nB!\r\nc\rd");
});
