import { isPriced } from "@/protocol/prices";
import { HOUR_MS } from "@/protocol/time";
import { computeCostLimitUsd, type CostFactors } from "./cost-limit";

// Upstream can reject a ceiling that equals the listed price, so the lowest factor is just above 1.
const MIN_PRICE_FACTOR = 1.001;
const PRICE_FACTORS = [MIN_PRICE_FACTOR, 1.25, 2, 4, 8, 16];
const MAX_DEFAULT_PRICE_FACTOR = 4;
// A higher price factor allows more hosts but increases the reservation. By default, it may raise a reservation to at
// most 10% of `availableUsd`.
const MAX_BALANCE_SHARE = 0.1;
const REQUIRED_FACTOR_LIFETIME_MS = HOUR_MS;

const getModelsKey = ({ models }: CostFactors) => JSON.stringify(models.map(({ id }) => id));

/** Chooses the ratio of a request's price ceiling to the catalog's price, which is the price of only one host. */
export class PriceFactorSelector {
  private readonly requiredFactors = new Map<string, { priceFactor: number; expiresAt: number }>();

  select(factors: CostFactors, availableUsd: number, minPriceFactor = MIN_PRICE_FACTOR): number {
    const requiredEntry = this.requiredFactors.get(getModelsKey(factors));
    const affordableFactors = PRICE_FACTORS.filter(
      (priceFactor) =>
        priceFactor <= MAX_DEFAULT_PRICE_FACTOR &&
        computeCostLimitUsd(factors, priceFactor) <= availableUsd * MAX_BALANCE_SHARE,
    );
    const requiredFactor = requiredEntry && requiredEntry.expiresAt > Date.now() ? requiredEntry.priceFactor : 0;
    return Math.max(minPriceFactor, requiredFactor, ...affordableFactors);
  }

  /**
   * Returns the factor to retry with when no host was within `priceFactor`, or undefined if no factor raises the
   * ceiling.
   */
  findNextFactor(factors: CostFactors, priceFactor: number): number | undefined {
    const hasScalablePrice = factors.models.some((model) => isPriced(model) && !model.free);
    return hasScalablePrice ? PRICE_FACTORS.find((candidate) => candidate > priceFactor) : undefined;
  }

  /** Records that a retry with `priceFactor` found a host, so that the next requests start from it. */
  recordRequiredFactor(factors: CostFactors, priceFactor: number): void {
    this.requiredFactors.set(getModelsKey(factors), {
      priceFactor,
      expiresAt: Date.now() + REQUIRED_FACTOR_LIFETIME_MS,
    });
  }
}
