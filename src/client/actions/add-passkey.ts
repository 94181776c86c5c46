import { startRegistration } from "@simplewebauthn/browser";
import { finishPasskeyRegistration, startPasskeyRegistration } from "../api/resources/security";
import { throwPasskeyError } from "./passkey-error";

export async function addPasskey({ name, password }: { name?: string; password?: string }): Promise<void> {
  const optionsJSON = await startPasskeyRegistration({ password });
  const response = await startRegistration({ optionsJSON }).catch(throwPasskeyError);
  await finishPasskeyRegistration({ name, response });
}
