import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatCost, formatPerMillion, formatSpend, formatTokens, formatUsd } from "@/protocol/format";
import { estimateCostUsd, getEffectivePrices } from "@/protocol/prices";

const createUtcDate = (time) => new Date(`2027-01-02T${time}:00Z`);

test("a tier applies strictly above abovePromptTokens, and keeps the base prices that it does not override", () => {
  const pricing = { prompt: 1, completion: 2, tiers: [{ abovePromptTokens: 100, prices: { prompt: 5 } }] };
  expect(getEffectivePrices(pricing, 100, createUtcDate("12:00"))).toEqual({ prompt: 1, completion: 2 });
  expect(getEffectivePrices(pricing, 101, createUtcDate("12:00"))).toEqual({ prompt: 5, completion: 2 });
});

test("a time window may wrap midnight, excludes its end, and can be limited to some days", () => {
  const nightTier = { utcStart: 2200, utcEnd: 100, prices: { prompt: 9 } };
  const getPromptPrice = (time, tier = nightTier) =>
    getEffectivePrices({ prompt: 1, tiers: [tier] }, 0, createUtcDate(time)).prompt;
  expect(["21:59", "22:00", "00:59", "01:00"].map((time) => getPromptPrice(time))).toEqual([1, 9, 9, 1]);
  expect([
    getPromptPrice("23:00", { ...nightTier, utcDays: [6] }),
    getPromptPrice("23:00", { ...nightTier, utcDays: [1] }),
  ]).toEqual([9, 1]);
});

test("cached and reasoning tokens are parts of their totals, not additions to them", () => {
  const pricing = { prompt: 10, completion: 100, cacheRead: 1, request: 7 };
  expect(
    estimateCostUsd(
      pricing,
      { promptTokens: 10, cachedTokens: 8, completionTokens: 3, reasoningTokens: 4 },
      createUtcDate("12:00"),
    ),
  ).toBe(335);
});

test("a model without a price has no estimate", () => {
  expect(estimateCostUsd({ prompt: 1 }, { promptTokens: 10 }, createUtcDate("12:00"))).toBeUndefined();
});

test("a nonzero cost is never formatted as zero, and is accurate to within 6%", async () => {
  await fc.assert(
    fc.property(fc.double({ min: -5, max: 5, noNaN: true }), (exponent) => {
      const usd = 10 ** exponent;
      expect(Math.abs(Number(formatUsd(usd).replace(/[$,]/g, "")) / usd - 1)).toBeLessThan(0.06);
    }),
  );
  expect([0, 3e-9, 0.00006, 0.018, 1234.5].map(formatUsd)).toEqual([
    "$0",
    "<$0.000001",
    "$0.00006",
    "$0.018",
    "$1,234.50",
  ]);
});

test("estimated and unknown costs are marked, also in totals", () => {
  expect([formatCost({ confidence: "estimated", usd: 0.02 }), formatCost({ confidence: "unknown" })]).toEqual([
    "~$0.020",
    "cost unknown",
  ]);
  expect(formatSpend({ usd: 2, estimatedUsd: 1, unknownCount: 1 })).toBe("~$2.00+?");
  expect(formatSpend({ usd: 0, estimatedUsd: 0, unknownCount: 1 })).toBe("cost unknown");
});

test("token counts and prices per million tokens are formatted compactly", () => {
  expect([999, 4096, 42_100, 999_900, 1_048_576].map(formatTokens)).toEqual(["999", "4.1k", "42k", "1M", "1M"]);
  expect([3e-6, 1.25e-6, 4e-7, 7.5e-8].map(formatPerMillion)).toEqual(["$3", "$1.25", "$0.40", "$0.075"]);
});
