import { spawnSync } from "node:child_process";
import { AppError } from "@/lib/core/errors";

/** ngrok supports each minor version for 14 months. 3.39 was released in April 2026. */
const MIN_VERSION = "3.39";
const FREE_DOMAIN_PATTERN = /\.ngrok-free\.(app|dev)$/;

/** The `ngrok-error-code` of the warning page that the free plan shows to browsers. */
export const WARNING_PAGE_CODE = "ERR_NGROK_6024";
export const WARNING_PAGE_MESSAGE =
  "ngrok's free plan answers browsers with a warning page, which breaks the installed app. Use a domain on a paid plan.";

/** Throws if the ngrok `executable` reports a version below MIN_VERSION. */
export function assertNgrokSupported(executable: string): void {
  const { stdout } = spawnSync(executable, ["version"], { encoding: "utf8", timeout: 10_000 });
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (version && version.localeCompare(MIN_VERSION, "en", { numeric: true }) < 0)
    throw new AppError(
      "INVALID_REQUEST",
      `This is ngrok ${version}, and the deploy needs ${MIN_VERSION} or later: ngrok retires old versions. Run "brew upgrade ngrok" or "ngrok update", then deploy again.`,
    );
}

export function assertNotFreeDomain(publicOrigin: string): void {
  const { hostname } = new URL(publicOrigin);
  if (FREE_DOMAIN_PATTERN.test(hostname))
    throw new AppError("INVALID_REQUEST", `${hostname} is a free ngrok domain. ${WARNING_PAGE_MESSAGE}`);
}
