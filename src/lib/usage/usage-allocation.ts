import type { UnbilledRequest } from "./reservation-store";
import { sumBy } from "./aggregation";

export interface UsageAllocation {
  request: UnbilledRequest;
  estimatedCostUsd: number;
  limitUsd: number;
}

const computeShare = (partUsd: number, totalUsd: number) =>
  totalUsd > 0 ? Math.min(1, Math.max(0, partUsd / totalUsd)) : 0;

/**
 * Allocates `unexplainedUsd`, the API key's usage that no reported cost accounts for, among `requests`.
 *
 * A request with an `upstreamId` keeps its estimate until its cost is reported. The remainder is allocated to the other
 * requests as estimates, in proportion to `worstCaseUsd` and never above it. It is unknown which request was billed, so
 * the limits of each budget add up to `unexplainedUsd`, or to that budget's total `worstCaseUsd` if that is lower.
 */
export function allocateUnexplainedUsage(requests: UnbilledRequest[], unexplainedUsd: number): UsageAllocation[] {
  const identifiedUsd = sumBy(requests, ({ upstreamId, estimatedCostUsd }) =>
    upstreamId ? (estimatedCostUsd ?? 0) : 0,
  );
  const unidentifiedLimitUsd = sumBy(requests, ({ upstreamId, worstCaseUsd }) => (upstreamId ? 0 : worstCaseUsd));
  const estimatedShare = computeShare(unexplainedUsd - identifiedUsd, unidentifiedLimitUsd);
  const estimates = requests.map((request) => {
    const estimatedCostUsd = request.upstreamId
      ? (request.estimatedCostUsd ?? 0)
      : request.worstCaseUsd * estimatedShare;
    return { request, estimatedCostUsd, marginUsd: Math.max(0, request.worstCaseUsd - estimatedCostUsd) };
  });
  return [...Map.groupBy(estimates, ({ request }) => request.budget).values()].flatMap((budgetEstimates) => {
    const reservedShare = computeShare(
      unexplainedUsd - sumBy(budgetEstimates, ({ estimatedCostUsd }) => estimatedCostUsd),
      sumBy(budgetEstimates, ({ marginUsd }) => marginUsd),
    );
    return budgetEstimates.map(({ request, estimatedCostUsd, marginUsd }) => ({
      request,
      estimatedCostUsd,
      limitUsd: estimatedCostUsd + marginUsd * reservedShare,
    }));
  });
}
