import { useRef, useState } from "react";
import { PREVIEW_FRAME_PATH } from "@/protocol/frames";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import styles from "./previews.module.css";

const SVG_WRAPPER_HTML =
  "<style>body { display: grid; place-items: center; height: 100vh; margin: 0 } body > svg { max-width: 100vw; max-height: 100vh }</style><body>";
const BLOCK_SCRIPTS_META_TAG = `<meta http-equiv="content-security-policy" content="script-src 'none'">`;

/**
 * Returns true for Chrome 156 or later, where support was verified. Only the Connection-Allowlist header blocks WebRTC,
 * and support for it cannot be feature-detected.
 */
const supportsConnectionAllowlist = () => Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]) >= 156;

/**
 * Adds a `viewBox` to `svg` if it has only a width and a height. Without one, the image is cropped instead of scaled.
 */
const addViewBox = (svg: string) =>
  svg.replace(/<svg\b[^>]*>/, (tag) => {
    const [width, height] = ["width", "height"].map(
      (name) => new RegExp(`\\s${name}=["']([\\d.]+)(px)?["']`).exec(tag)?.[1],
    );
    return width && height && !tag.includes("viewBox")
      ? `<svg viewBox="0 0 ${width} ${height}"${tag.slice("<svg".length)}`
      : tag;
  });

export default function HtmlPreviewSheet({
  code,
  isSvg,
  ...sheetProps
}: { code: string; isSvg: boolean } & HostedSheetProps) {
  const [areScriptsEnabled, setAreScriptsEnabled] = useState(supportsConnectionAllowlist);
  const html = `<!doctype html>${areScriptsEnabled ? "" : BLOCK_SCRIPTS_META_TAG}${isSvg ? SVG_WRAPPER_HTML + addViewBox(code) : code}`;
  // `html` is posted once per frame, because a second load event means that the frame has navigated.
  const initializedFrameRef = useRef<HTMLIFrameElement>(null);
  const postHtmlToFrame = (frame: HTMLIFrameElement) => {
    if (initializedFrameRef.current !== frame) frame.contentWindow?.postMessage(html, "*");
    initializedFrameRef.current = frame;
  };
  return (
    <Sheet title="Preview" isExtraWide {...sheetProps}>
      <iframe
        key={String(areScriptsEnabled)}
        title="Preview"
        src={PREVIEW_FRAME_PATH}
        sandbox="allow-scripts allow-forms"
        referrerPolicy="no-referrer"
        className={styles.frame}
        onLoad={({ currentTarget }) => postHtmlToFrame(currentTarget)}
      />
      {!areScriptsEnabled && /<script|\son\w+\s*=/i.test(code) ? (
        <div className="row">
          <p className="note grow">In this browser, a script written for it could still make a call over WebRTC.</p>
          <Button onClick={() => setAreScriptsEnabled(true)}>Run scripts</Button>
        </div>
      ) : (
        <p className="mono small muted truncate">No cookies, storage or network.</p>
      )}
    </Sheet>
  );
}
