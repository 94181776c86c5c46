import { foldSearchText, tokenizeWords } from "@/protocol/text-normalization";
import type { HighlightQuery } from "@/client/stores/jump-store";

const BLOCK_SELECTOR = "p, li, td, th, h1, h2, h3, h4, h5, h6, summary, div";

/** The source of one code unit of folded text. Undefined for the separator between two lines or blocks. */
type CharacterSource = { node: Node; start: number; end: number } | undefined;

function foldRenderedText(root: Element): { foldedText: string; sources: CharacterSource[] } {
  const sources: CharacterSource[] = [];
  let foldedText = "";
  let previousBlock: Element | null | undefined;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest("math, button, .caption")) continue;
    const block = node.parentElement?.closest(`${BLOCK_SELECTOR}, [data-tex]`);
    if (block !== previousBlock || node.previousSibling instanceof HTMLBRElement) {
      foldedText += " ";
      sources.push(undefined);
    }
    previousBlock = block;
    let start = 0;
    for (const character of node.nodeValue ?? "") {
      const source = { node, start, end: start + character.length };
      const foldedCharacter = foldSearchText(character);
      foldedText += foldedCharacter;
      for (let codeUnitIndex = 0; codeUnitIndex < foldedCharacter.length; codeUnitIndex++) sources.push(source);
      start = source.end;
    }
  }
  return { foldedText, sources };
}

/**
 * Returns the DOM ranges of `texts` in the rendered message `root`, across inline elements, with the same case and
 * accent folding as search.
 */
export function findTextRanges(root: Element, { texts, matchesWholeWords }: HighlightQuery): Range[] {
  const { foldedText, sources } = foldRenderedText(root);
  const offsetsInsideWords = new Uint8Array(foldedText.length + 1);
  if (matchesWholeWords)
    for (const { start, end } of tokenizeWords(foldedText)) offsetsInsideWords.fill(1, start + 1, end);

  const spans: [start: number, end: number][] = [];
  for (const text of texts.map(foldSearchText).filter(Boolean)) {
    for (let start = foldedText.indexOf(text); start >= 0; start = foldedText.indexOf(text, start + text.length))
      if (!offsetsInsideWords[start] && !offsetsInsideWords[start + text.length])
        spans.push([start, start + text.length]);
  }
  return spans
    .sort(([a], [b]) => a - b)
    .flatMap(([start, end]) => {
      const characterSources = sources.slice(start, end).filter((source) => source !== undefined);
      const [firstSource, lastSource] = [characterSources[0], characterSources.at(-1)];
      if (!firstSource || !lastSource) return [];
      const range = new Range();
      range.setStart(firstSource.node, firstSource.start);
      range.setEnd(lastSource.node, lastSource.end);
      return range;
    });
}
