/** Wraps `code` in a Markdown fence that is longer than any backtick sequence in `code`. */
export function wrapInCodeFence(code: string, language = ""): string {
  const maxBacktickCount = (code.match(/`+/g) ?? []).reduce(
    (maxLength, backticks) => Math.max(maxLength, backticks.length),
    2,
  );
  const fence = "`".repeat(maxBacktickCount + 1);
  return `${fence}${language.replace(/[^\w+#-]/g, "")}\n${code}\n${fence}`;
}
