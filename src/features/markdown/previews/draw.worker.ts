// ops/build.js bundles this worker separately from the app's scripts, so that the service worker does not precache it.
import mermaid from "mermaid";
import { createThemeVariables, type DiagramColors } from "./diagram-theme";
import { addContrastingTextColors, quoteFlowchartLabels } from "./repair-mermaid";

export interface DiagramRequest {
  source: string;
  colors: DiagramColors;
  isDark: boolean;
}

export type DiagramResult = { svg: string; width: number; height: number } | { errorMessage: string };

// At Mermaid's default width of 1,200 px, a Gantt chart's labels are unreadable when scaled to the message column.
const GANTT_WIDTH_PX = 640;

async function renderSvg({ source, colors, isDark }: DiagramRequest): Promise<DiagramResult> {
  const themeVariables = createThemeVariables(colors, isDark);
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    theme: "base",
    themeVariables,
    gantt: { useWidth: GANTT_WIDTH_PX },
  });
  const isValid = await mermaid.parse(source, { suppressErrors: true });
  const repairedSource = addContrastingTextColors(isValid ? source : quoteFlowchartLabels(source));
  const { svg, width, height } = await mermaid.render("diagram", repairedSource);
  return { svg: svg.replace(/max-width:[\d.]+px;/, ""), width, height };
}

addEventListener("message", ({ data }: MessageEvent<DiagramRequest>) => {
  void renderSvg(data)
    .catch((error: Error) => ({ errorMessage: error.message }))
    .then((result) => postMessage(result));
});
