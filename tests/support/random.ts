import { hash } from "node:crypto";

const VALUE_COUNT = 20_000;

/** Returns a deterministic generator of integers from 0 to `bound` (exclusive) for `seed`. */
export function createSeededRandom(seed) {
  const bytes = hash("shake256", String(seed), { outputLength: 4 * VALUE_COUNT, outputEncoding: "buffer" });
  let nextIndex = 0;
  return (bound) => bytes.readUInt32LE(4 * (nextIndex++ % VALUE_COUNT)) % bound;
}

/** Splits `input`, a string or a buffer, into chunks of random length from 1 to `maxChunkLength`. */
export function splitRandomly(input, getRandomInteger, maxChunkLength) {
  const chunks = [];
  for (let start = 0; start < input.length; start += chunks.at(-1).length)
    chunks.push(input.slice(start, start + 1 + getRandomInteger(maxChunkLength)));
  return chunks;
}
