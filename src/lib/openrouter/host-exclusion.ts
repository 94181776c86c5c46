import type { HostExclusion } from "../gateway/types";

/**
 * Returns the routing filter that excluded every host of a model, based on the `status` and `message` of upstream's
 * error.
 */
export function findHostExclusion(status: number | undefined, message: string): HostExclusion | undefined {
  if (status !== 404) return undefined;
  if (/max.price/i.test(message)) return "price";
  return /data policy/i.test(message) ? "data-policy" : undefined;
}
