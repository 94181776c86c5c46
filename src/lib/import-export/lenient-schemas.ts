import { z } from "zod";

/**
 * Wraps `schema` so that a missing or invalid value parses as undefined, because external export formats change without
 * notice.
 */
export const createLenientSchema = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullish()
    .catch(undefined)
    .transform((value) => value ?? undefined);

export const lenientStringSchema = createLenientSchema(z.string());

/** Returns an array schema that drops the items not matching `schema`, and parses a non-array as an empty array. */
export const createLenientArraySchema = <Schema extends z.ZodType>(schema: Schema) =>
  createLenientSchema(z.array(createLenientSchema(schema))).transform((items = []) =>
    items.flatMap((item) => (item === undefined ? [] : [item])),
  );
