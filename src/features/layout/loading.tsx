import { useConnection } from "@/client/stores/connection-store";
import styles from "./loading.module.css";

/** Placeholder for requested data. Displays `error`, an offline notice or "Loading". */
export function Loading({ error, className }: { error?: string; className?: string }) {
  const { isOffline } = useConnection();
  const statusMessage = error ?? (isOffline ? "This shows when the server is back." : undefined);
  return (
    <div className={className}>
      {statusMessage ? (
        <p className={`inset note ${styles.statusMessage}`}>{statusMessage}</p>
      ) : (
        <p className="caption">Loading</p>
      )}
    </div>
  );
}
