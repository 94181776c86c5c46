// Lenient JSON accessors. Client formats change often, so a value of an unexpected type is treated as absent instead of
// invalid.
type JsonPath = (string | number)[];

export const getAtPath = (value: unknown, ...path: JsonPath): unknown =>
  path.reduce(
    (container, key) => (typeof container === "object" && container !== null ? Reflect.get(container, key) : undefined),
    value,
  );

export function getStringAtPath(value: unknown, ...path: JsonPath): string {
  const valueAtPath = getAtPath(value, ...path);
  return typeof valueAtPath === "string" ? valueAtPath : "";
}

export function getArrayAtPath(value: unknown, ...path: JsonPath): unknown[] {
  const valueAtPath = getAtPath(value, ...path);
  return Array.isArray(valueAtPath) ? valueAtPath : [];
}

export function getNumberAtPath(value: unknown, ...path: JsonPath): number | undefined {
  const valueAtPath = getAtPath(value, ...path);
  return typeof valueAtPath === "number" && valueAtPath >= 0 && Number.isFinite(valueAtPath) ? valueAtPath : undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
