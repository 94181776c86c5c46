import * as fc from "fast-check";

/** Returns an arbitrary for JSON of any shape, with keys from `fieldNames` and strings from `stringValues`. */
export const createJsonArbitrary = (fieldNames, stringValues = []) =>
  fc.letrec((getArbitrary) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.constantFrom(null, -1, 0, 1e300, true, "", ...stringValues),
      fc.array(getArbitrary("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...fieldNames), getArbitrary("value"), { maxKeys: 5 }),
    ),
  })).value;

const listPaths = (value) => [
  [],
  ...Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, child]) =>
    listPaths(child).map((path) => [key, ...path]),
  ),
];

/**
 * Returns an arbitrary for `validDocument` with one to three values replaced. This covers more of a parser than fully
 * random JSON.
 */
export function createMutatedJsonArbitrary(validDocument, stringValues = []) {
  const paths = listPaths(validDocument).slice(1);
  const mutationArbitrary = fc.tuple(
    fc.constantFrom(...paths),
    createJsonArbitrary(
      paths.map((path) => path.at(-1)),
      stringValues,
    ),
  );
  return fc.array(mutationArbitrary, { minLength: 1, maxLength: 3 }).map((mutations) => {
    const mutatedDocument = structuredClone(validDocument);
    for (const [path, value] of mutations) {
      const parent = path.slice(0, -1).reduce((child, key) => child?.[key], mutatedDocument);
      Reflect.set(Object(parent), path.at(-1), structuredClone(value));
    }
    return mutatedDocument;
  });
}
