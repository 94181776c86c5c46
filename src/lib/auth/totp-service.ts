import { randomBytes } from "node:crypto";
import { count, eq, lt } from "drizzle-orm";
import { generateSecret, generateURI, verifySync } from "otplib";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { owner, recoveryCodes } from "./tables";
import { hashToken } from "./tokens";

const RECOVERY_CODE_COUNT = 10;
// Accepts the previous and the next 30-second step, for a code entered at a step boundary.
const TOLERANCE_SECONDS = 30;

const normalizeCode = (code: string) => code.replace(/[\s-]/g, "").toLowerCase();

/** Returns the TOTP time step of `code`, or undefined if `code` is invalid for `secret`. */
function findTimeStep(secret: string, code: string): number | undefined {
  const result = /^\d{6}$/.test(code)
    ? verifySync({ secret, token: code, epochTolerance: TOLERANCE_SECONDS })
    : undefined;
  return result?.valid && "timeStep" in result && typeof result.timeStep === "number" ? result.timeStep : undefined;
}

export class TotpService {
  /** The secret displayed during enrollment. It is stored only after `confirmEnrollment` receives a valid code. */
  private pendingSecret: string | undefined;

  constructor(private readonly db: Database) {}

  get isEnabled(): boolean {
    return Boolean(this.db.select().from(owner).get()?.totpSecret);
  }

  get remainingRecoveryCodeCount(): number {
    return this.db.select({ rowCount: count() }).from(recoveryCodes).get()?.rowCount ?? 0;
  }

  beginEnrollment(host: string): { secret: string; uri: string } {
    const secret = (this.pendingSecret = generateSecret());
    return { secret, uri: generateURI({ issuer: host, label: "owner", secret }) };
  }

  /**
   * Enables TOTP if `code` matches `pendingSecret`, and returns new recovery codes. Only their hashes are stored; at
   * 120 bits each, they need no slow hash.
   */
  confirmEnrollment(code: string): string[] {
    const timeStep = this.pendingSecret ? findTimeStep(this.pendingSecret, normalizeCode(code)) : undefined;
    if (timeStep === undefined)
      throw new AppError("INVALID_REQUEST", "That is not the current code. Check the authenticator, and try again.");
    const newRecoveryCodes = Array.from({ length: RECOVERY_CODE_COUNT }, () => randomBytes(15).toString("hex"));
    this.db.transaction(() => {
      this.disable();
      this.db.update(owner).set({ totpSecret: this.pendingSecret, totpLastStep: timeStep }).run();
      this.db
        .insert(recoveryCodes)
        .values(newRecoveryCodes.map((recoveryCode) => ({ codeHash: hashToken(recoveryCode) })))
        .run();
    });
    this.pendingSecret = undefined;
    return newRecoveryCodes.map((recoveryCode) => recoveryCode.replace(/.{6}(?!$)/g, "$&-"));
  }

  disable(): void {
    this.db.update(owner).set({ totpSecret: null }).run();
    this.db.delete(recoveryCodes).run();
  }

  /** Consumes a TOTP code or a recovery code. Returns false if `enteredCode` is invalid or was already used. */
  consumeCode(enteredCode: string): boolean {
    const code = normalizeCode(enteredCode);
    const timeStep = findTimeStep(this.db.select().from(owner).get()?.totpSecret ?? "", code);
    if (timeStep !== undefined)
      return (
        this.db.update(owner).set({ totpLastStep: timeStep }).where(lt(owner.totpLastStep, timeStep)).run().changes > 0
      );
    return (
      this.db
        .delete(recoveryCodes)
        .where(eq(recoveryCodes.codeHash, hashToken(code)))
        .run().changes > 0
    );
  }
}
