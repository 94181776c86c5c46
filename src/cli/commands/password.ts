import { text as readText } from "node:stream/consumers";
import { AuthService } from "@/lib/auth/auth-service";
import { AppError } from "@/lib/core/errors";
import { MIN_PASSWORD_CHARACTERS } from "@/protocol/password-rules";
import { ROUTES } from "@/protocol/routes";
import { withDatabase } from "../support/installation";
import { promptForSecret } from "../support/terminal";

export async function promptForNewPassword(): Promise<string> {
  const password = await promptForSecret(`New password (${MIN_PASSWORD_CHARACTERS} characters or more):`);
  if (process.stdin.isTTY && password !== (await promptForSecret("Once more:")))
    throw new AppError("INVALID_REQUEST", "The two differ. Nothing changed.");
  return password;
}

const readPassword = async () =>
  process.stdin.isTTY ? promptForNewPassword() : (await readText(process.stdin)).replace(/(\r?\n)+$/, "");

export function setPassword({ removeTotp = false }): Promise<void> {
  return withDatabase(async (db) => {
    const authService = new AuthService(db);
    await authService.resetPassword(await readPassword());
    if (removeTotp) authService.totpService.disable();
    console.log("The password is set, every device is signed out, and passkeys and agent tokens are removed.");
  });
}

export function unlockSignIn(): Promise<void> {
  return withDatabase((db, config) => {
    const { throttle } = new AuthService(db);
    throttle.unlock();
    console.log("Sign-in is unlocked. If strangers keep locking it, this link gives your browser attempts of its own:");
    console.log(`${config.publicOrigin}${ROUTES.signIn.build()}#device=${throttle.registerDevice()}`);
  });
}
