import "katex/dist/katex.min.css";
import "katex/contrib/mhchem";
import type { Root } from "hast";
import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import rehypeKatex from "rehype-katex";
import { unified } from "unified";
import { LruCache } from "@/protocol/lru-cache";
import { copyFormulasAsTex } from "./copy-formulas";
import { normalizeTex } from "./normalize-tex";
import styles from "./prose.module.css";

document.addEventListener("copy", copyFormulasAsTex);

// `trust` is disabled, so a formula cannot contain a link or an image. An invalid formula is rendered as its source in
// the inherited color.
const katexProcessor = unified().use(rehypeKatex, { strict: "ignore", maxSize: 30, errorColor: "inherit" });
const formulaCache = new LruCache<ReactNode>(300);

export function typesetFormula(source: string, isDisplay: boolean): ReactNode {
  const cacheKey = `${isDisplay} ${source}`;
  const cachedFormula = formulaCache.get(cacheKey);
  if (cachedFormula) return cachedFormula;
  const { tex, displayMode } = normalizeTex(source, isDisplay);
  const properties = { className: [displayMode ? "math-display" : "math-inline"] };
  const tree: Root = {
    type: "root",
    children: [{ type: "element", tagName: "span", properties, children: [{ type: "text", value: tex }] }],
  };
  katexProcessor.runSync(tree);
  return formulaCache.set(cacheKey, toJsxRuntime(tree, { Fragment, jsx, jsxs }));
}

const rootsToNumber = new Set<Element>();

/**
 * Numbers the equations of the answer that contains `formula`, once per commit. KaTeX uses a CSS counter, which
 * restarts in each element with style containment.
 */
export function scheduleNumbering(formula: Element | null): void {
  const root = formula?.closest(`.${styles.prose}`);
  if (!root || rootsToNumber.has(root)) return;
  rootsToNumber.add(root);
  queueMicrotask(() => {
    rootsToNumber.delete(root);
    for (const [index, element] of root.querySelectorAll<HTMLElement>(".eqn-num").entries())
      element.dataset.number = String(index + 1);
  });
}
