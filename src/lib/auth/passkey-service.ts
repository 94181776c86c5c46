import type { AuthenticationResponseJSON, RegistrationResponseJSON } from "@simplewebauthn/server";
import { eq } from "drizzle-orm";
import type { Passkey } from "@/protocol/security";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { ChallengeService } from "./challenge-service";
import { isConfirmedKey, selectConfirmedKey } from "./confirmation";
import { passkeys } from "./tables";

// Imported lazily, because the package includes 1 MB of certificate code that is needed only for passkeys.
const importWebAuthn = () => import("@simplewebauthn/server");

const toPasskey = (row: typeof passkeys.$inferSelect): Passkey => ({
  id: row.id,
  name: row.name,
  createdAt: row.createdAt,
  lastUsedAt: row.lastUsedAt,
  confirmed: isConfirmedKey(row.credentialId),
});

/**
 * Registers and verifies passkeys. A passkey requires user verification on its device, so it replaces both the password
 * and the TOTP code.
 */
export class PasskeyService {
  private readonly challengeService = new ChallengeService();

  constructor(private readonly db: Database) {}

  list(): Passkey[] {
    return this.db.select().from(passkeys).orderBy(passkeys.createdAt).all().map(toPasskey);
  }

  /** Enables the passkey `id`, which a backup restore marked as unconfirmed. */
  confirm(id: string): void {
    const credentialId = selectConfirmedKey(passkeys.credentialId);
    this.db.update(passkeys).set({ credentialId }).where(eq(passkeys.id, id)).run();
  }

  rename(id: string, name: string): void {
    this.db.update(passkeys).set({ name }).where(eq(passkeys.id, id)).run();
  }

  /** Deletes the passkey `id`, or all passkeys if `id` is undefined. */
  remove(id?: string): void {
    this.db
      .delete(passkeys)
      .where(id === undefined ? undefined : eq(passkeys.id, id))
      .run();
  }

  async createRegistrationOptions(origin: string) {
    const { hostname } = new URL(origin);
    return (await importWebAuthn()).generateRegistrationOptions({
      rpID: hostname,
      rpName: hostname,
      userName: "owner",
      userID: new TextEncoder().encode("owner"),
      challenge: this.challengeService.issue("add"),
      excludeCredentials: this.db
        .select({ id: selectConfirmedKey(passkeys.credentialId).mapWith(String) })
        .from(passkeys)
        .all(),
      authenticatorSelection: { residentKey: "required", userVerification: "required" },
    });
  }

  async add(origin: string, name: string, response: RegistrationResponseJSON): Promise<void> {
    const { verifyRegistrationResponse } = await importWebAuthn();
    const { registrationInfo } = await this.runVerification("add", origin, (expectedValues) =>
      verifyRegistrationResponse({ response, ...expectedValues }),
    );
    if (!registrationInfo) return;
    const { id: credentialId, publicKey, counter } = registrationInfo.credential;
    const row: typeof passkeys.$inferInsert = {
      id: crypto.randomUUID(),
      name,
      credentialId,
      publicKey: Buffer.from(publicKey),
      counter,
      createdAt: Date.now(),
    };
    this.db.insert(passkeys).values(row).onConflictDoNothing().run();
  }

  /** Returns WebAuthn authentication options. They list no credential ids, because the caller is unauthenticated. */
  async createAuthenticationOptions(origin: string) {
    const challenge = this.challengeService.issue("sign-in");
    return (await importWebAuthn()).generateAuthenticationOptions({
      rpID: new URL(origin).hostname,
      challenge,
      userVerification: "required",
    });
  }

  async verifyAuthentication(origin: string, response: AuthenticationResponseJSON): Promise<void> {
    const credentialCondition = eq(selectConfirmedKey(passkeys.credentialId), response.id);
    const unknownPasskeyError = new AppError(
      "WRONG_PASSWORD",
      "That passkey was removed from this app. Sign in with the password.",
    );
    const row = this.db.select().from(passkeys).where(credentialCondition).get();
    if (!row) throw unknownPasskeyError;
    if (!isConfirmedKey(row.credentialId))
      throw new AppError(
        "WRONG_PASSWORD",
        "That passkey has been off since a restore. Sign in with the password, and confirm it in Settings.",
      );
    const { verifyAuthenticationResponse } = await importWebAuthn();
    const credential = { id: row.credentialId, publicKey: new Uint8Array(row.publicKey), counter: row.counter };
    const { authenticationInfo } = await this.runVerification("sign-in", origin, (expectedValues) =>
      verifyAuthenticationResponse({ response, credential, ...expectedValues }),
    );
    const updateResult = this.db
      .update(passkeys)
      .set({ counter: authenticationInfo.newCounter, lastUsedAt: Date.now() })
      .where(credentialCondition)
      .run();
    if (updateResult.changes === 0) throw unknownPasskeyError;
  }

  private async runVerification<VerificationResult extends { verified: boolean }>(
    purpose: Parameters<ChallengeService["issue"]>[0],
    origin: string,
    verifyResponse: (expectedValues: {
      expectedOrigin: string;
      expectedRPID: string;
      expectedChallenge: (challenge: string) => boolean;
    }) => Promise<VerificationResult>,
  ): Promise<VerificationResult> {
    let receivedChallenge = "";
    const expectedChallenge = (challenge: string) =>
      this.challengeService.isValid(purpose, (receivedChallenge = challenge));
    const createVerificationError = (cause?: unknown) =>
      new AppError("WRONG_PASSWORD", `The passkey was not accepted. Try again, at ${origin}.`, { cause });
    const result = await verifyResponse({
      expectedOrigin: origin,
      expectedRPID: new URL(origin).hostname,
      expectedChallenge,
    }).catch((cause: unknown) => Promise.reject(createVerificationError(cause)));
    if (result.verified && this.challengeService.consume(receivedChallenge)) return result;
    throw createVerificationError();
  }
}
