import { useWorkspaceStore } from "@/client/stores/workspace-store";
import type { DiagramRequest, DiagramResult } from "./draw.worker";

const RENDER_TIMEOUT_MS = 45_000;

/**
 * Renders the Mermaid `source` in a worker, so that a large diagram does not block streaming and can be terminated
 * after `RENDER_TIMEOUT_MS`.
 */
export function renderDiagram(source: string, isDark: boolean): Promise<DiagramResult> {
  const rootStyle = getComputedStyle(document.documentElement);
  const getColor = (name: string) => rootStyle.getPropertyValue(`--${name}`).trim();
  const colors = {
    background: getColor("surface-inset"),
    nodeFill: getColor("surface-raised"),
    groupFill: getColor("surface-panel"),
    border: getColor("border-strong"),
    foreground: getColor("text-primary"),
  };
  const worker = new window.Worker(
    `/_next/static/diagrams/draw.worker.js?${useWorkspaceStore.getState().workspace?.build}`,
    { type: "module" },
  );
  return new Promise<DiagramResult>((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<DiagramResult>) => resolve(data);
    worker.onerror = () =>
      resolve({ errorMessage: "The drawing code did not load. Check the connection, then draw it again." });
    setTimeout(resolve, RENDER_TIMEOUT_MS, { errorMessage: "It took too long." });
    worker.postMessage({ source, colors, isDark } satisfies DiagramRequest);
  }).finally(() => worker.terminate());
}
