import { expect, test } from "vitest";
import { getBackendPolicy } from "@/protocol/backend-policy";

const RULES = [
  { rule: "backendId", cloud: "cloud", local: "local" },
  { rule: "backendName", cloud: "OpenRouter", local: "Ollama" },
  { rule: "isBilled", cloud: true, local: false },
  { rule: "hasRouting", cloud: true, local: false },
  { rule: "allowsCloudModels", cloud: true, local: false },
  { rule: "allowsWebSearch", cloud: true, local: false },
  { rule: "acceptsPdfs", cloud: true, local: false },
  { rule: "hasReasoningMinimum", cloud: true, local: false },
];

test.for(RULES)("$rule is $cloud for a cloud model and $local for a local model", ({ rule, cloud, local }) => {
  expect(getBackendPolicy({})[rule]).toBe(cloud);
  expect(getBackendPolicy({ local: false })[rule]).toBe(cloud);
  expect(getBackendPolicy({ local: true })[rule]).toBe(local);
});

test("the table lists every rule of the policy", () => {
  expect(Object.keys(getBackendPolicy({}))).toEqual(RULES.map(({ rule }) => rule));
});
