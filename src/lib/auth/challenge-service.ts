import { createHmac, randomBytes } from "node:crypto";

const CHALLENGE_TTL_MS = 5 * 60_000;

type ChallengePurpose = "add" | "sign-in";

/**
 * Issues and verifies WebAuthn challenges. They are HMAC-signed instead of stored, so a flood of unauthenticated
 * requests cannot evict the owner's challenge.
 */
export class ChallengeService {
  private readonly hmacKey = randomBytes(32);
  private readonly consumedChallenges = new Set<string>();

  issue(purpose: ChallengePurpose): string {
    const payload = `${purpose} ${Date.now() + CHALLENGE_TTL_MS} ${randomBytes(16).toString("hex")}`;
    return `${payload} ${this.computeSignature(payload)}`;
  }

  /**
   * Returns whether `encodedChallenge` (base64url, as returned by the browser) is correctly signed, unexpired and
   * issued for `purpose`.
   */
  isValid(purpose: ChallengePurpose, encodedChallenge: string): boolean {
    const [issuedPurpose, expiresAt, nonce, signature] = Buffer.from(encodedChallenge, "base64url")
      .toString()
      .split(" ");
    return (
      issuedPurpose === purpose &&
      Number(expiresAt) > Date.now() &&
      signature === this.computeSignature(`${purpose} ${expiresAt} ${nonce}`)
    );
  }

  /**
   * Marks `encodedChallenge` as used. Returns false if it was already used. Call only after the authenticator's
   * response is verified.
   */
  consume(encodedChallenge: string): boolean {
    if (this.consumedChallenges.has(encodedChallenge)) return false;
    this.consumedChallenges.add(encodedChallenge);
    setTimeout(() => this.consumedChallenges.delete(encodedChallenge), CHALLENGE_TTL_MS).unref();
    return true;
  }

  private computeSignature(payload: string): string {
    return createHmac("sha256", this.hmacKey).update(payload).digest("base64url");
  }
}
