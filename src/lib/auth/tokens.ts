import { createHash, randomBytes } from "node:crypto";

export const generateToken = () => randomBytes(32).toString("base64url");

/** Returns the SHA-256 hash of `token`. Only hashes are stored, so a copy of the database contains no usable token. */
export const hashToken = (token: string) => createHash("sha256").update(token).digest("hex");
