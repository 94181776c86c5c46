/** Sets the height of `textarea` to fit its content. Replaces CSS `field-sizing`, which iOS lacks before 26.2. */
export function autosizeTextarea(textarea: HTMLTextAreaElement): void {
  const parentStyle = textarea.parentElement?.style;
  // Fix the parent's minimum height while measuring; otherwise the message list would briefly grow and lose its scroll
  // position.
  if (parentStyle) parentStyle.minHeight = `${textarea.offsetHeight}px`;
  textarea.style.height = "";
  if (textarea.value) textarea.style.height = `${textarea.scrollHeight}px`;
  if (parentStyle) parentStyle.minHeight = "";
}
