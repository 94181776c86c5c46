import { useEffect, useState } from "react";

const DELAY_MS = 700;

/**
 * Returns true once `condition` has been true for `DELAY_MS` (700 ms), so that a transient state does not flash on
 * screen.
 */
export function useDelayedFlag(condition: boolean): boolean {
  const [hasDelayElapsed, setHasDelayElapsed] = useState(false);
  useEffect(() => {
    if (!condition) return;
    const timer = setTimeout(setHasDelayElapsed, DELAY_MS, true);
    return () => {
      clearTimeout(timer);
      setHasDelayElapsed(false);
    };
  }, [condition]);
  return condition && hasDelayElapsed;
}
