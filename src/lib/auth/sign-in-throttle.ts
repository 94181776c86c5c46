import { eq, inArray, lt, sql } from "drizzle-orm";
import ipaddr from "ipaddr.js";
import { DAY_MS, HOUR_MS } from "@/protocol/time";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { knownDevices, signInFailures } from "./tables";
import { hashToken, generateToken } from "./tokens";

export interface SignInClient {
  ipAddress: string;
  deviceToken: string | undefined;
}

interface ThrottleBucket {
  name: string;
  allowedFailureCount: number;
}

const INITIAL_LOCKOUT_MS = 30_000;
const MAX_LOCKOUT_MS = HOUR_MS;
const FAILURE_RETENTION_MS = DAY_MS;

/**
 * Returns the throttling key of `ipAddress`: the IPv4 address, or the /64 prefix for IPv6, since one subscriber
 * controls a whole /64.
 */
function getNetworkKey(ipAddress: string): string {
  if (!ipaddr.isValid(ipAddress)) return "invalid";
  const parsedAddress = ipaddr.process(ipAddress);
  return parsedAddress instanceof ipaddr.IPv6 ? parsedAddress.parts.slice(0, 4).join(":") : parsedAddress.toString();
}

/**
 * Rate-limits password sign-in. A known device has a separate bucket, so other clients cannot lock it out. All unknown
 * clients also share one global bucket, so changing IP address does not bypass the limit.
 */
export class SignInThrottle {
  constructor(private readonly db: Database) {}

  /**
   * Throws if `client` is locked out. Otherwise records the attempt as a failure before the password is hashed, so that
   * concurrent attempts cannot bypass the limit.
   */
  recordAttempt(client: SignInClient): void {
    const now = Date.now();
    const buckets = this.getBuckets(client);
    const waitMs = Math.max(...buckets.map((bucket) => this.getLockoutEndTime(bucket))) - now;
    if (waitMs > 0) {
      const waitText =
        waitMs > 60_000 ? `${Math.ceil(waitMs / 60_000)} minutes` : `${Math.ceil(waitMs / 1000)} seconds`;
      throw new AppError(
        "TOO_MANY_ATTEMPTS",
        `Too many attempts. Wait ${waitText}, or run "spchat unlock" on the server.`,
        {
          retryable: true,
          retryAfterSeconds: Math.ceil(waitMs / 1000),
        },
      );
    }
    this.db
      .delete(signInFailures)
      .where(lt(signInFailures.lastFailedAt, now - FAILURE_RETENTION_MS))
      .run();
    this.db
      .insert(signInFailures)
      .values(buckets.map(({ name }) => ({ bucket: name, count: 1, lastFailedAt: now })))
      .onConflictDoUpdate({ target: signInFailures.bucket, set: { count: sql`count + 1`, lastFailedAt: now } })
      .run();
  }

  /** Clears the failure counts of `client`, and returns its existing device token or a new one. */
  recordSuccess(client: SignInClient): string {
    const bucketNames = this.getBuckets(client).map(({ name }) => name);
    this.db.delete(signInFailures).where(inArray(signInFailures.bucket, bucketNames)).run();
    return this.isKnownDevice(client.deviceToken) ? client.deviceToken : this.registerDevice();
  }

  registerDevice(): string {
    const token = generateToken();
    this.db
      .insert(knownDevices)
      .values({ tokenHash: hashToken(token), createdAt: Date.now() })
      .run();
    return token;
  }

  unlock(): void {
    this.db.delete(signInFailures).run();
  }

  private isKnownDevice(token: string | undefined): token is string {
    return (
      token !== undefined &&
      this.db
        .select()
        .from(knownDevices)
        .where(eq(knownDevices.tokenHash, hashToken(token)))
        .get() !== undefined
    );
  }

  private getBuckets({ ipAddress, deviceToken }: SignInClient): ThrottleBucket[] {
    if (this.isKnownDevice(deviceToken)) return [{ name: `device ${hashToken(deviceToken)}`, allowedFailureCount: 5 }];
    return [
      { name: `network ${getNetworkKey(ipAddress)}`, allowedFailureCount: 5 },
      { name: "strangers", allowedFailureCount: 20 },
    ];
  }

  private getLockoutEndTime({ name, allowedFailureCount }: ThrottleBucket): number {
    const failureRow = this.db.select().from(signInFailures).where(eq(signInFailures.bucket, name)).get();
    if (!failureRow || failureRow.count < allowedFailureCount) return 0;
    return (
      failureRow.lastFailedAt +
      Math.min(MAX_LOCKOUT_MS, INITIAL_LOCKOUT_MS * 2 ** (failureRow.count - allowedFailureCount))
    );
  }
}
