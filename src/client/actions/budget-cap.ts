import { MAX_CAP_USD } from "@/protocol/usage";
import { ApiError } from "../api/http-client";
import { getLocalTimeZone } from "../core/device";
import { showToast } from "../core/toast-store";
import { useRejections } from "../stores/rejection-store";
import { saveSettings } from "./workspace-actions";

export type BudgetCapSetting = "dailyCapUsd" | "monthlyCapUsd";

/**
 * Parses `inputText` as a USD amount. Returns null if it is blank, and NaN if it is invalid or exceeds `MAX_CAP_USD`. A
 * comma is a decimal separator, as on a French keypad; "1,000" is ambiguous and rejected.
 */
export function parseBudgetCap(inputText: string): number | null {
  const amountText = inputText.replace(/[\s$]/g, "");
  if (amountText === "") return null;
  const amountUsd = /^(\d*(\.\d+|,\d{1,2})?|0,\d+)$/.test(amountText) ? Number(amountText.replace(",", ".")) : NaN;
  return amountUsd <= MAX_CAP_USD ? amountUsd : NaN;
}

/** Like `parseBudgetCap`, but throws an `ApiError` for a form to display instead of returning NaN. */
export function parseBudgetCapOrThrow(inputText = ""): number | null {
  const capUsd = parseBudgetCap(inputText);
  if (!Number.isNaN(capUsd)) return capUsd;
  const message = "Write a plain amount, such as 10 or 2.50.";
  throw new ApiError({ code: "INVALID_REQUEST", message, retryable: false }, true);
}

/**
 * Saves `inputText` as the cap `setting`, and clears the displayed prompt rejections. Resolves with false if the input
 * is invalid or the request fails.
 */
export async function saveBudgetCap(setting: BudgetCapSetting, inputText: string): Promise<boolean> {
  const capUsd = parseBudgetCap(inputText);
  if (Number.isNaN(capUsd) || !(await saveSettings({ [setting]: capUsd, timeZone: getLocalTimeZone() }))) return false;
  useRejections.setState({}, true);
  showToast("Budget saved.");
  return true;
}
