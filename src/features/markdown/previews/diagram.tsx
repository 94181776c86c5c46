import { useEffect, useState, useSyncExternalStore } from "react";
import { LruCache } from "@/protocol/lru-cache";
import { Alert } from "@/ui/indicators";
import { Sheet } from "@/ui/sheet";
import { showSheet, type HostedSheetProps } from "@/ui/sheet-host";
import { ZoomableImage } from "@/ui/zoomable-image";
import { renderDiagram } from "./render-diagram";
import type { DiagramResult } from "./draw.worker";
import styles from "./previews.module.css";

// Labels are unreadable below this scale, so a diagram that needs a smaller scale to fit opens zoomed in.
const MIN_READABLE_SCALE = 0.7;

const diagramCache = new LruCache<DiagramResult>(30);

function subscribeToTheme(onChange: () => void) {
  const observer = new MutationObserver(onChange);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

const DiagramSheet = ({ src, width, ...sheetProps }: { src: string; width: number } & HostedSheetProps) => (
  <Sheet title="Diagram" isExtraWide {...sheetProps}>
    <ZoomableImage src={src} alt="Diagram" startsZoomed={width * MIN_READABLE_SCALE > innerWidth} />
  </Sheet>
);

export default function Diagram({ source }: { source: string }) {
  const isDark = useSyncExternalStore(subscribeToTheme, () => document.documentElement.dataset.theme === "dark");
  const cacheKey = `${isDark} ${source}`;
  const [renderResult, setRenderResult] = useState(() => diagramCache.get(cacheKey));
  useEffect(() => {
    let isEffectActive = true;
    void Promise.resolve(diagramCache.get(cacheKey) ?? renderDiagram(source, isDark)).then((result) => {
      if ("svg" in result) diagramCache.set(cacheKey, result);
      if (isEffectActive) setRenderResult(result);
    });
    return () => void (isEffectActive = false);
  }, [cacheKey, source, isDark]);

  if (!renderResult) return <p className={`caption ${styles.diagram}`}>Drawing</p>;
  if ("errorMessage" in renderResult)
    return (
      <div className={styles.error}>
        <Alert isLive>This diagram cannot be drawn. {renderResult.errorMessage.slice(0, 300)}</Alert>
      </div>
    );
  // An SVG in an `<img>` element cannot run scripts or load external resources.
  const src = `data:image/svg+xml,${encodeURIComponent(renderResult.svg)}`;
  return (
    <button
      type="button"
      aria-haspopup="dialog"
      className={styles.diagram}
      onClick={() => showSheet(DiagramSheet, { src, width: renderResult.width })}
    >
      <img src={src} alt="Diagram" width={Math.round(renderResult.width)} height={Math.round(renderResult.height)} />
    </button>
  );
}
