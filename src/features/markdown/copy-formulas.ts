/**
 * Handles `copy` for a selection that includes formulas, writing each as its TeX source. The browser's default would
 * write the MathML and then the visible glyphs. KaTeX's copy-tex extension drops the line breaks between blocks.
 */
export function copyFormulasAsTex(event: ClipboardEvent): void {
  const selection = getSelection();
  if (selection?.type !== "Range" || !event.clipboardData) return;
  const range = selection.getRangeAt(0).cloneRange();
  const formulas = [...document.querySelectorAll<HTMLElement>("[data-tex]")].filter((formula) =>
    range.intersectsNode(formula),
  );
  if (formulas.length === 0) return;

  // Replaces each formula with its TeX source in the live DOM, because only rendered text is serialized with its line
  // breaks.
  const sourceElements = formulas.map((formula) => {
    if (formula.contains(range.startContainer)) range.setStartBefore(formula);
    if (formula.contains(range.endContainer)) range.setEndAfter(formula);
    const isDisplay = formula.dataset.display !== undefined;
    const delimiter = isDisplay ? "$$" : "$";
    const sourceElement = document.createElement(isDisplay ? "div" : "span");
    sourceElement.textContent = `${delimiter}${formula.dataset.tex}${delimiter}`;
    sourceElement.style.whiteSpace = "pre-wrap";
    formula.before(sourceElement);
    formula.style.display = "none";
    return sourceElement;
  });
  // Resets `selection` to `range`, because Chromium updates a range after a DOM mutation but does not update the
  // selection.
  const selectRange = () =>
    selection.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  selectRange();
  const htmlContainer = document.createElement("div");
  htmlContainer.append(range.cloneContents());
  for (const formula of htmlContainer.querySelectorAll("[data-tex]")) formula.remove();
  event.clipboardData.setData("text/plain", selection.toString());
  event.clipboardData.setData("text/html", htmlContainer.innerHTML);
  event.preventDefault();

  for (const sourceElement of sourceElements) sourceElement.remove();
  for (const formula of formulas) formula.style.removeProperty("display");
  selectRange();
}
