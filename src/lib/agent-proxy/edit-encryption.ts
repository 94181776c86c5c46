// Encrypts the replacement text of a saved edit, because it repeats most of the original text, which may contain
// secrets. The key is derived from the original text, which the client resends with every turn and the database never
// stores.
import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";

const ALGORITHM = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;

const deriveKey = (originalText: string) => hash("sha256", `saved edit key\n${originalText}`, "buffer");

export function encryptReplacement(replacement: string, original: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(ALGORITHM, deriveKey(original), iv);
  // Encodes `replacement` as UTF-16, because UTF-8 cannot represent a lone surrogate.
  const ciphertext = Buffer.concat([cipher.update(replacement, "utf16le"), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), ciphertext]).toString("base64");
}

export function decryptReplacement(encryptedReplacement: string, original: string): string {
  const bytes = Buffer.from(encryptedReplacement, "base64");
  const decipher = createDecipheriv(ALGORITHM, deriveKey(original), bytes.subarray(0, IV_BYTES));
  decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString("utf16le");
}
