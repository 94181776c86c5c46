export interface CheckResult {
  level: "ok" | "warn" | "FAIL" | "skip";
  /** The message to print. For the levels `warn` and `FAIL`, it ends with the corrective action. */
  text: string;
}

export const createSuccess = (text: string): CheckResult => ({ level: "ok", text });
export const createWarning = (text: string): CheckResult => ({ level: "warn", text });
export const createFailure = (text: string): CheckResult => ({ level: "FAIL", text });
export const createSkippedResult = (text: string): CheckResult => ({ level: "skip", text });
