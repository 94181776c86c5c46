/**
 * Returns the lengths of the longest common prefix and suffix of `oldItems` and `newItems`. The prefix and suffix never
 * overlap.
 */
export function measureCommonAffixes<Item>(oldItems: ArrayLike<Item>, newItems: ArrayLike<Item>) {
  const maxLength = Math.min(oldItems.length, newItems.length);
  let prefixLength = 0;
  while (prefixLength < maxLength && oldItems[prefixLength] === newItems[prefixLength]) prefixLength++;
  let suffixLength = 0;
  while (
    prefixLength + suffixLength < maxLength &&
    oldItems[oldItems.length - 1 - suffixLength] === newItems[newItems.length - 1 - suffixLength]
  )
    suffixLength++;
  return { prefixLength, suffixLength };
}
