import { expect, test } from "vitest";
import { runFaultInjection } from "../support/fault-injection";
import { createTestFixture } from "../support/test-fixture";

test("disconnects, upstream failures, cancellations, deletions and SIGKILL lose no prompt, leave no generation running and record each cost once", async () => {
  const { violations, billedCount } = await runFaultInjection(await createTestFixture(), {
    count: 80,
    concurrency: 20,
    killIndexes: [35],
    seed: Number(process.env.SEED ?? 1),
  });
  expect(violations).toEqual({
    lostPromptCount: 0,
    stuckGenerationCount: 0,
    duplicateChargeCount: 0,
    ledgerMismatchCount: 0,
    integrityErrorCount: 0,
  });
  expect(billedCount).toBeGreaterThan(40);
});
