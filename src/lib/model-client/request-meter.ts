import { setTimeout as sleep } from "node:timers/promises";
import type { Admission } from "../usage/budget-service";
import {
  type Attempt,
  type AttemptFailure,
  type RecordedRequest,
  UsageRecorder,
  type UsageRecorderDependencies,
} from "./usage-recorder";

/** The limits of a retry. `maxTokens` and `minPriceFactor` are undefined for the first attempt. */
interface RetryLimits {
  maxTokens?: number;
  minPriceFactor?: number;
}

export interface MeteredRequest extends RecordedRequest {
  /** Checks the request against the budget, once for each attempt. Throws BUDGET_EXCEEDED if it does not fit. */
  admit(limits: RetryLimits): Admission;
  signal: AbortSignal;
}

const MAX_ATTEMPTS = 3;
const INITIAL_BACKOFF_MS = 600;
// If the backoff delay would exceed 10 s, the request is not retried and its error is reported to the user.
const MAX_BACKOFF_MS = 10_000;
// Some hosts reject an output limit below 16 tokens.
const MIN_OUTPUT_TOKENS = 16;

function computeBackoffMs(failure: AttemptFailure, attemptNumber: number): number | undefined {
  if (!failure.retryable || attemptNumber >= MAX_ATTEMPTS) return undefined;
  const waitMs = failure.retryAfterMs ?? INITIAL_BACKOFF_MS * 2 ** (attemptNumber - 1) * (1 + Math.random() / 4);
  return waitMs <= MAX_BACKOFF_MS ? Math.max(0, waitMs) : undefined;
}

/**
 * Meters every model request: checks the budget, opens a ledger entry for each attempt, and retries an attempt only if
 * it cannot have been billed.
 */
export class RequestMeter {
  constructor(private readonly deps: UsageRecorderDependencies) {}

  /**
   * Yields the attempts of `request` to a `for await` loop, whose body sends the request once and reports the outcome to
   * the attempt. The ledger entry is open while the body runs, and is closed however the body exits. Another attempt
   * follows only if the body reported a failure that allows a retry. Throws if the budget rejects an attempt, or if
   * `request.signal` aborts before one.
   */
  async *openAttempts(request: MeteredRequest): AsyncGenerator<Attempt, void> {
    const { budgetService } = this.deps;
    const { signal } = request;
    // A rejected attempt releases its reservation, so each attempt needs a new admission.
    const admitRequest = (limits: RetryLimits) => {
      signal.throwIfAborted();
      return request.admit(limits);
    };
    let admission = admitRequest({});
    let isLoweredForBalance = false;
    let attemptNumber = 1;
    for (;;) {
      // No `await` may separate an admission from its ledger entry, or two requests could reserve the same balance.
      const usageRecorder = new UsageRecorder(this.deps, request, admission);
      try {
        yield usageRecorder;
      } finally {
        usageRecorder.close();
      }
      const { failure } = usageRecorder;
      if (!failure || usageRecorder.mayBeBilled) return;

      const { affordableTokens = 0, hostExclusion } = failure;
      const { maxTokens } = admission.factors;
      const minPriceFactor = admission.isRetry ? admission.priceFactor : undefined;
      const readmission = budgetService.admitWithHigherCeiling(admission, hostExclusion, (priceFactor) =>
        admitRequest({ maxTokens, minPriceFactor: priceFactor }),
      );
      if (readmission) {
        admission = readmission;
        continue;
      }
      if (!isLoweredForBalance && affordableTokens >= MIN_OUTPUT_TOKENS && affordableTokens < maxTokens) {
        isLoweredForBalance = true;
        admission = admitRequest({ maxTokens: affordableTokens, minPriceFactor });
      } else {
        const waitMs = computeBackoffMs(failure, attemptNumber);
        if (waitMs === undefined) return;
        await sleep(waitMs, undefined, { signal });
        admission = admitRequest({ maxTokens, minPriceFactor });
      }
      attemptNumber++;
    }
  }
}
