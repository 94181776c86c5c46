import type { KeyUsage, Reservation, UsageActivity, UsageRange, UsageReport } from "@/protocol/usage";
import { defineJsonQuery } from "../query-client";

// Reservations are polled: the server emits no event when a request starts, and their remaining minutes depend on the
// current time.
const RESERVATION_POLL_INTERVAL_MS = 5000;

interface UsagePeriod {
  range: UsageRange;
  timeZone: string;
}

const encodePeriod = ({ range, timeZone }: UsagePeriod) => new URLSearchParams({ range, tz: timeZone });

export const getUsageReportQuery = (period: UsagePeriod) =>
  defineJsonQuery<UsageReport>("usage", `/api/usage?${encodePeriod(period)}`);

export const getUsageActivityQuery = (period: UsagePeriod) =>
  defineJsonQuery<UsageActivity>("usage", `/api/usage/activity?${encodePeriod(period)}`);

export const getUsageCsvUrl = (period: UsagePeriod) => `/api/usage/csv?${encodePeriod(period)}`;

export const keyUsageQuery = defineJsonQuery<KeyUsage>("keyUsage", "/api/usage/key");

export const reservationsQuery = {
  ...defineJsonQuery<Reservation[]>("reservations", "/api/usage/reservations"),
  refetchInterval: RESERVATION_POLL_INTERVAL_MS,
};
