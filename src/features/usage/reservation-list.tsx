import { formatCount, formatUsd } from "@/protocol/format";
import { formatReleaseCondition } from "@/protocol/usage";
import { reservationsQuery } from "@/client/api/resources/usage";
import { useApiQuery } from "@/client/sync/query-hooks";
import styles from "./usage.module.css";

/** Lists the active budget reservations. Returns null if `reservations` is empty. */
export function ReservationList() {
  const { data: reservations = [], dataUpdatedAt } = useApiQuery(reservationsQuery);
  if (reservations.length === 0) return null;
  return (
    <section className={`inset ${styles.panel}`} aria-label="Reserved">
      <h2 className="caption">Reserved, not spent</h2>
      {reservations.map((reservation) => (
        <div key={`${reservation.budgetName} ${reservation.state}`} className={styles.reservation}>
          <div className="row">
            <span className="grow truncate">{reservation.budgetName}</span>
            <span className="mono cost">{formatUsd(reservation.usd)}</span>
          </div>
          <p className="muted">
            For {formatCount(reservation.requestCount, "request")} {formatReleaseCondition(reservation, dataUpdatedAt)}.
          </p>
        </div>
      ))}
    </section>
  );
}
