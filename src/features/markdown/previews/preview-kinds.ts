import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";

export const Diagram = createLazyComponent(() => import("./diagram"));
const HtmlPreviewSheet = createLazyComponent(() => import("./html-preview-sheet"));

export function getPreviewKind(language: string, code: string): "diagram" | "page" | "drawing" | undefined {
  const normalizedLanguage = language.toLowerCase();
  if (normalizedLanguage === "mermaid") return "diagram";
  if (normalizedLanguage === "svg" || (normalizedLanguage === "xml" && code.slice(0, 500).includes("<svg")))
    return "drawing";
  return normalizedLanguage === "html" ? "page" : undefined;
}

export const openPreview = (code: string, isSvg: boolean) => showSheet(HtmlPreviewSheet, { code, isSvg });
