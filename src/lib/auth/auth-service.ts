import type { AuthenticationResponseJSON } from "@simplewebauthn/server";
import type { SecurityOverview } from "@/protocol/security";
import { AgentTokenStore } from "./agent-token-store";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { PasswordStore } from "./password-store";
import { PasskeyService } from "./passkey-service";
import { SessionStore } from "./session-store";
import { SignInThrottle, type SignInClient } from "./sign-in-throttle";
import { hashToken, generateToken } from "./tokens";
import { TotpService } from "./totp-service";

export interface SignInResult {
  sessionToken: string;
  deviceToken: string;
}

type BrowserClient = SignInClient & { userAgent: string };

export class AuthService {
  readonly passwordStore: PasswordStore;
  readonly sessionStore: SessionStore;
  readonly throttle: SignInThrottle;
  readonly totpService: TotpService;
  readonly passkeyService: PasskeyService;
  readonly agentTokenStore: AgentTokenStore;
  /** Hash of the setup token. Not persisted, so a restart invalidates the previous setup link and prints a new one. */
  private setupTokenHash: string | undefined;

  constructor(db: Database) {
    this.passwordStore = new PasswordStore(db);
    this.sessionStore = new SessionStore(db);
    this.throttle = new SignInThrottle(db);
    this.totpService = new TotpService(db);
    this.passkeyService = new PasskeyService(db);
    this.agentTokenStore = new AgentTokenStore(db);
  }

  /**
   * Returns a one-time token for setting the first password, to be printed only to the console. Without it, the first
   * client to reach the public URL could become the owner.
   */
  issueSetupToken(): string {
    const token = generateToken();
    this.setupTokenHash = hashToken(token);
    return token;
  }

  async completeSetup(token: string, password: string, client: BrowserClient): Promise<SignInResult> {
    const tokenHash = hashToken(token);
    if (this.passwordStore.isSet() || tokenHash !== this.setupTokenHash) {
      throw new AppError("FORBIDDEN", 'This link no longer works. Use the newest one, or run "spchat password".');
    }
    this.setupTokenHash = undefined;
    try {
      await this.passwordStore.set(password);
    } catch (error) {
      this.setupTokenHash = tokenHash;
      throw error;
    }
    return this.completeSignIn(client);
  }

  async signIn(password: string, code: string | undefined, client: BrowserClient): Promise<SignInResult> {
    await this.checkPassword(password, client);
    if (this.totpService.isEnabled && !(code && this.totpService.consumeCode(code))) {
      throw new AppError(
        "CODE_REQUIRED",
        code
          ? "That code is wrong, or was used already. Try the next one."
          : "Enter the code from your authenticator, or a recovery code.",
      );
    }
    return this.completeSignIn(client);
  }

  /**
   * Signs in with a passkey. Not throttled, because a passkey cannot be guessed and must work while failed attempts
   * have locked password sign-in.
   */
  async signInWithPasskey(
    origin: string,
    response: AuthenticationResponseJSON,
    client: BrowserClient,
  ): Promise<SignInResult> {
    await this.passkeyService.verifyAuthentication(origin, response);
    return this.completeSignIn(client);
  }

  /**
   * Verifies `password` before a change to the sign-in methods, because the session may belong to an unattended
   * unlocked device.
   */
  async reauthenticateOwner(password: string, client: BrowserClient): Promise<void> {
    await this.checkPassword(password, client);
    this.throttle.recordSuccess(client);
  }

  getSecurityStatus(currentSessionId: string): SecurityOverview {
    const devices = this.sessionStore.list().map((device) => ({ ...device, current: device.id === currentSessionId }));
    return {
      devices,
      passkeys: this.passkeyService.list(),
      totp: this.totpService.isEnabled,
      recoveryCodesLeft: this.totpService.remainingRecoveryCodeCount,
    };
  }

  /** Replaces `password` with `newPassword`. If `signOutOthers` is true, only `currentSessionId` stays valid. */
  async changePassword(
    { password, newPassword, signOutOthers }: { password: string; newPassword: string; signOutOthers: boolean },
    client: BrowserClient,
    currentSessionId: string,
  ): Promise<void> {
    await this.reauthenticateOwner(password, client);
    await this.passwordStore.set(newPassword);
    if (signOutOthers) this.revokeOtherCredentials(currentSessionId);
  }

  /** Sets `password`, revokes all sessions, passkeys and agent tokens, and clears the sign-in throttle. */
  async resetPassword(password: string): Promise<void> {
    await this.passwordStore.set(password);
    this.revokeOtherCredentials();
    this.throttle.unlock();
  }

  /**
   * Revokes every credential that the old password could have created: all passkeys, agent tokens and sessions except
   * `currentSessionId`.
   */
  private revokeOtherCredentials(currentSessionId?: string): void {
    this.sessionStore.revokeAll(currentSessionId);
    this.passkeyService.remove();
    for (const { id } of this.agentTokenStore.list()) this.agentTokenStore.revoke(id);
  }

  private async checkPassword(password: string, client: BrowserClient): Promise<void> {
    this.throttle.recordAttempt(client);
    if (!(await this.passwordStore.verify(password)))
      throw new AppError("WRONG_PASSWORD", "That is not the password. Try again.");
  }

  private completeSignIn(client: BrowserClient): SignInResult {
    return {
      deviceToken: this.throttle.recordSuccess(client),
      sessionToken: this.sessionStore.create(client.userAgent),
    };
  }
}
