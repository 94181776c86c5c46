/**
 * Returns one line for each object path in `value`, with the sorted keys found at that path. The elements of an array
 * share a path, so its line has the union of their keys.
 */
export function describeKeySets(value) {
  const keysByPath = new Map();
  const visitValue = (child, path) => {
    if (Array.isArray(child)) for (const element of child) visitValue(element, `${path}[]`);
    else if (child !== null && typeof child === "object")
      for (const [key, fieldValue] of Object.entries(child)) {
        keysByPath.getOrInsert(path, new Set()).add(key);
        visitValue(fieldValue, `${path}.${key}`);
      }
  };
  visitValue(value, "$");
  if (keysByPath.size === 0) throw new Error(`${JSON.stringify(value)} contains no object with keys.`);
  return [...keysByPath.keys()].toSorted().map((path) => `${path}: ${[...keysByPath.get(path)].toSorted().join(" ")}`);
}
