import type { Ledger } from "./ledger";

// Prompts below 400 tokens are not sampled, because the host's fixed chat template dominates their token count.
const MIN_SAMPLE_TOKENS = 400;
const [MIN_RATIO, MAX_RATIO] = [0.4, 3];
const OVERFLOW_FACTOR = 1.4;

/**
 * Tracks, for each model, the ratio of the reported prompt token count to the local estimate, from the latest sample.
 */
export class TokenCalibrator {
  private readonly ratios = new Map<string, number>();

  constructor(private readonly ledger: Ledger) {}

  /** Returns the token ratio of `modelId`. Reads the latest sample from the ledger on first use. */
  getRatio(modelId: string): number {
    return this.ratios.getOrInsertComputed(modelId, () =>
      clampRatio(this.ledger.findLatestTokenRatio(modelId, MIN_SAMPLE_TOKENS) ?? 1),
    );
  }

  recordSample(modelId: string, estimatedTokens: number | null, reportedTokens: number | null | undefined): void {
    if (reportedTokens && estimatedTokens && estimatedTokens >= MIN_SAMPLE_TOKENS)
      this.ratios.set(modelId, clampRatio(reportedTokens / estimatedTokens));
  }

  /**
   * Multiplies the ratio by `OVERFLOW_FACTOR` after upstream rejected a prompt that was estimated to fit, so that a
   * retry sends fewer tokens.
   */
  recordOverflow(modelId: string): void {
    this.ratios.set(modelId, clampRatio(Math.max(1, this.getRatio(modelId)) * OVERFLOW_FACTOR));
  }
}

function clampRatio(ratio: number): number {
  return Math.min(MAX_RATIO, Math.max(MIN_RATIO, ratio));
}
