import { useEffect, useRef, useState, type MouseEvent } from "react";
import { flushSync } from "react-dom";
import styles from "./zoomable-image.module.css";

/** Renders an image that fits its container. A tap toggles zoom, and the zoomed image is panned by scrolling. */
export function ZoomableImage({
  src,
  alt,
  startsZoomed = false,
}: {
  src: string;
  alt: string;
  startsZoomed?: boolean;
}) {
  const containerRef = useRef<HTMLDivElement>(null);
  const [isZoomed, setZoomed] = useState(startsZoomed);
  // Center the scroll position vertically, because a wide image is centered vertically in its container.
  useEffect(
    () =>
      void containerRef.current?.scrollTo(
        0,
        (containerRef.current.scrollHeight - containerRef.current.clientHeight) / 2,
      ),
    [],
  );
  const toggleZoom = ({ clientX, clientY, detail }: MouseEvent) => {
    flushSync(() => setZoomed(!isZoomed));
    const container = containerRef.current;
    if (!container) return;
    // Keep the tapped point at the same screen position. Keyboard activation (`detail` is 0) has no coordinates and
    // uses the center.
    const { left, top, width, height } = container.getBoundingClientRect();
    const [xFraction, yFraction] = detail ? [(clientX - left) / width, (clientY - top) / height] : [0.5, 0.5];
    container.scrollTo(xFraction * (container.scrollWidth - width), yFraction * (container.scrollHeight - height));
  };
  return (
    <>
      <div ref={containerRef} className={`inset ${styles.frame}`} data-base-ui-swipe-ignore={isZoomed || undefined}>
        <button type="button" aria-label="Zoom" aria-pressed={isZoomed} onClick={toggleZoom}>
          <img src={src} alt={alt} />
        </button>
      </div>
      <p aria-hidden className="mono small muted">
        {isZoomed ? "Tap to see all of it." : "Tap to zoom."}
      </p>
    </>
  );
}
