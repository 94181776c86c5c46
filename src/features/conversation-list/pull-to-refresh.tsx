import { useState, type ReactNode, type Ref } from "react";
import { Meter } from "@/ui/indicators";
import { useDrag } from "@/ui/use-drag";
import { showErrorToast } from "@/client/api/error-reporting";
import styles from "./conversation-list.module.css";

const PULL_THRESHOLD_PX = 90;
const INDICATOR_HEIGHT_PX = 36;

/**
 * Scroll container that shows a progress indicator when dragged down from its top, and calls `onRefresh` on release
 * past `PULL_THRESHOLD_PX`.
 */
export function PullToRefresh({
  ref,
  onRefresh,
  className,
  children,
}: {
  ref: Ref<HTMLDivElement>;
  onRefresh: () => Promise<unknown>;
  className: string | undefined;
  children: ReactNode;
}) {
  const [pullProgress, setPullProgress] = useState(0);
  const [isRefreshing, setIsRefreshing] = useState(false);
  const dragHandlers = useDrag({
    axis: "y",
    canStart: ({ currentTarget }) => currentTarget.scrollTop <= 0 && !isRefreshing,
    onMove: (distancePx) => setPullProgress(Math.max(0, Math.min(1, distancePx / PULL_THRESHOLD_PX))),
    onEnd(distancePx) {
      setPullProgress(0);
      if (distancePx < PULL_THRESHOLD_PX) return;
      setIsRefreshing(true);
      void onRefresh()
        .catch(showErrorToast)
        .then(() => setIsRefreshing(false));
    },
  });
  const progress = isRefreshing ? 1 : pullProgress;
  return (
    <div ref={ref} className={`scroll-y ${className}`} data-base-ui-swipe-ignore="y" {...dragHandlers}>
      <div
        role="status"
        className={`row ${styles.refreshIndicator}`}
        style={{ height: progress * INDICATOR_HEIGHT_PX }}
      >
        {progress > 0 && (
          <>
            <Meter fraction={progress} />
            <span className="caption">{isRefreshing ? "Refreshing" : progress < 1 ? "Pull" : "Release"}</span>
          </>
        )}
      </div>
      {children}
    </div>
  );
}
