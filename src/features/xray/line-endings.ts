import { measureCommonAffixes } from "@/protocol/common-affixes";

/**
 * Applies the single edit in `textareaValue` to `previousText`, preserving carriage returns outside the edited range. A
 * textarea normalizes every line break to LF.
 */
export function applyTextareaChange(previousText: string, textareaValue: string): string {
  if (!previousText.includes("\r")) return textareaValue;
  const textUnits = previousText.match(/\r\n|[^]/g) ?? [];
  const normalizedUnits = textUnits.map((textUnit) => (textUnit.startsWith("\r") ? "\n" : textUnit));
  const { prefixLength, suffixLength } = measureCommonAffixes<string>(normalizedUnits, textareaValue);
  return (
    textUnits.slice(0, prefixLength).join("") +
    textareaValue.slice(prefixLength, textareaValue.length - suffixLength) +
    textUnits.slice(textUnits.length - suffixLength).join("")
  );
}
