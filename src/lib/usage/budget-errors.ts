import { formatCount, formatUsd } from "@/protocol/format";
import { formatReleaseCondition, type Reservation } from "@/protocol/usage";
import { AppError } from "../core/errors";

/** A budget cap, with the spend and reservations that count against it in its current period. */
export interface CapBalance {
  name: string;
  capUsd: number;
  spentUsd: number;
  reservations: Omit<Reservation, "budgetName">[];
  availableUsd: number;
}

const createBudgetError = (message: string) => new AppError("BUDGET_EXCEEDED", message, { remedy: "change-budget" });

/**
 * Creates the BUDGET_EXCEEDED error for `cap`. `requirementSentence` states `requiredUsd`. The message advises a retry
 * only if releasing the reservations would be sufficient.
 */
export function createOverBudgetError(cap: CapBalance, requiredUsd: number, requirementSentence: string): AppError {
  const { name, capUsd, spentUsd, reservations, availableUsd } = cap;
  const reservationSentences = reservations.map(
    (reservation) =>
      ` ${formatUsd(reservation.usd)} is reserved for ${formatCount(reservation.requestCount, "request")} ${formatReleaseCondition(reservation, Date.now())}.`,
  );
  const hasUsableBalance = availableUsd > capUsd / 100;
  const adviceSentence =
    requiredUsd <= capUsd - spentUsd
      ? "Retry when the reservation ends, or raise the budget in Settings."
      : `Raise the budget in Settings, or pick a ${hasUsableBalance ? "cheaper" : "free"} model.`;
  return createBudgetError(
    `${name} of ${formatUsd(capUsd)} does not cover this: ${formatUsd(spentUsd)} is spent.${reservationSentences.join("")} ${requirementSentence} ${adviceSentence}`,
  );
}

/** Creates the BUDGET_EXCEEDED error for `feature`, the part of the request whose cost has no upper bound. */
export const createUnpricedError = (feature: string) =>
  createBudgetError(
    `${feature} has no price in the catalog that limits its cost, so a budget cannot allow for it. Leave it out, or remove the budget in Settings.`,
  );
