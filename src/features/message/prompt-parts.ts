type PromptPart = { text: string; language?: undefined } | { text: string; language: string };

/** Splits `prompt` into verbatim text and fenced code blocks. An unclosed fence remains text. */
export function splitPromptParts(prompt: string): PromptPart[] {
  if (!prompt.includes("```")) return [{ text: prompt }];
  const parts: PromptPart[] = [];
  let lines: string[] = [];
  let fence: { backticks: string; language: string; index: number } | undefined;
  const addText = (textLines: string[]) => {
    if (textLines.length > 0) parts.push({ text: textLines.join("\n") });
  };

  for (const line of prompt.split("\n")) {
    const [, backticks, language = ""] = /^(`{3,})([^\s`]*)\s*$/.exec(line) ?? [];
    if (fence && backticks && !language && backticks.length >= fence.backticks.length) {
      addText(lines.slice(0, fence.index));
      parts.push({ text: lines.slice(fence.index + 1).join("\n"), language: fence.language });
      [lines, fence] = [[], undefined];
      continue;
    }
    if (!fence && backticks) fence = { backticks, language, index: lines.length };
    lines.push(line);
  }
  addText(lines);
  return parts;
}
