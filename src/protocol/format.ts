import { getBackendPolicy } from "./backend-policy";
import type { Generation } from "./generation";
import type { ModelDefinition } from "./models";
import type { Cost, Spend } from "./money";

/**
 * Formats `usd` as dollars. Amounts below one cent keep two significant digits, so a nonzero cost is never shown as
 * "$0".
 */
export function formatUsd(usd: number): string {
  if (usd === 0) return "$0";
  if (usd < 0) return `−${formatUsd(-usd)}`;
  if (usd >= 0.9995) return `$${usd.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ",")}`;
  if (usd >= 0.00995) return `$${usd.toFixed(3)}`;
  if (usd < 0.000001) return "<$0.000001";
  return `$${usd.toFixed(Math.min(6, 1 - Math.floor(Math.log10(usd)))).replace(/0+$/, "")}`;
}

export function formatCost(cost: Cost): string {
  if (cost.confidence === "unknown") return "cost unknown";
  return `${cost.confidence === "estimated" ? "~" : ""}${formatUsd(cost.usd)}`;
}

/**
 * Formats a total, with the prefix "~" if it includes an estimate and the suffix "+?" if it excludes requests of
 * unknown cost.
 */
export function formatSpend({ usd, estimatedUsd, unknownCount }: Spend): string {
  if (usd === 0 && unknownCount > 0) return "cost unknown";
  return `${estimatedUsd > 0 ? "~" : ""}${formatUsd(usd)}${unknownCount > 0 ? "+?" : ""}`;
}

export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  const [value, unit] = tokens < 999_500 ? [tokens / 1000, "k"] : [tokens / 1_000_000, "M"];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}

export function formatPerMillion(usdPerToken: number): string {
  const usd = Number((usdPerToken * 1_000_000).toPrecision(3));
  return `$${Number.isInteger(usd) || usd < 0.1 ? usd : usd.toFixed(2)}`;
}

/** Formats the model's input and output prices per million tokens, followed by `unit`. */
export function formatPrices(model: ModelDefinition, unit = ""): string {
  const { free, pricing } = model;
  if (free) return getBackendPolicy(model).isBilled ? "Free" : "Local";
  if (pricing?.prompt === undefined || pricing.completion === undefined) return "Varies";
  return `${formatPerMillion(pricing.prompt)}·${formatPerMillion(pricing.completion)}${unit}`;
}

export function formatDuration(durationMs: number): string {
  const seconds = Math.round(durationMs / 1000);
  if (durationMs < 9950) return `${Math.max(0.1, durationMs / 1000).toFixed(1)} s`;
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes < 1_000_000 ? `${Math.max(1, Math.round(bytes / 1000))} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/**
 * Formats the output rate in tokens per second, measured from the first token. Returns undefined if streaming took less
 * than 100 ms.
 */
export function formatSpeed({ tokens, firstTokenMs, durationMs }: Generation): string | undefined {
  const streamingMs = firstTokenMs === null || durationMs === null ? 0 : durationMs - firstTokenMs;
  return tokens.completionTokens && streamingMs >= 100
    ? `${Math.round((tokens.completionTokens * 1000) / streamingMs)} tok/s`
    : undefined;
}

export const CONFIDENCE_LABELS = {
  reported: "billed by OpenRouter",
  estimated: "estimated; the bill has not come in",
  unknown: "no bill can be had for it",
};
