import { memo } from "react";
import { createLazyModule } from "@/ui/lazy-loading";
import styles from "./prose.module.css";

// A formula longer than 8,000 characters is rendered as TeX source, because KaTeX's running time and recursion depth
// grow with the input length.
const MAX_TEX_CHARACTERS = 8000;
const NUMBERED_ENVIRONMENT = /\\begin\{(?:(?:fl)?align|alignat|equation|eqnarray|gather|multline)\}/;

const lazyTypesetter = createLazyModule(() => import("./typeset"));

/**
 * Renders `tex` with KaTeX. Until KaTeX has loaded, an invisible placeholder reserves the space, so that raw TeX does
 * not flash.
 */
export const Formula = memo(function Formula({ tex, display }: { tex: string; display: boolean }) {
  const katex = lazyTypesetter.useModule();
  const content =
    tex.length > MAX_TEX_CHARACTERS ? (
      <code>{tex}</code>
    ) : (
      (katex?.typesetFormula(tex, display) ?? <span className={styles.formulaPlaceholder}>{tex}</span>)
    );
  return (
    <span
      // The ref callback is recreated on each render, so that equations are renumbered when `tex` changes.
      ref={katex && NUMBERED_ENVIRONMENT.test(tex) ? (element) => katex.scheduleNumbering(element) : undefined}
      dir="ltr"
      data-scroll-x
      data-tex={tex.trim()}
      data-display={display || undefined}
      tabIndex={display ? 0 : undefined}
      className={display ? `scroll-x ${styles.displayFormula}` : styles.inlineFormula}
    >
      {content}
    </span>
  );
});
