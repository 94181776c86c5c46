import { hash, verify } from "@node-rs/argon2";
import { MAX_PASSWORD_CHARACTERS, MIN_PASSWORD_CHARACTERS } from "@/protocol/password-rules";
import type { Database } from "../db/database";
import { AppError } from "../core/errors";
import { owner } from "./tables";

// Parameters for argon2id, the library's default algorithm. 64 MiB per hash is acceptable for a single user.
const ARGON2_OPTIONS = { memoryCost: 65_536, timeCost: 3, parallelism: 1 };

// Applies NFKC normalization, because keyboards encode accented characters differently.
const normalizePassword = (password: string) => password.normalize("NFKC");

export async function assertStrongPassword(password: string): Promise<void> {
  const { length } = Array.from(password);
  if (length < MIN_PASSWORD_CHARACTERS || length > MAX_PASSWORD_CHARACTERS) {
    const lengthRange = `${MIN_PASSWORD_CHARACTERS} to ${MAX_PASSWORD_CHARACTERS}`;
    throw new AppError("INVALID_REQUEST", `Use ${lengthRange} characters. A few unrelated words work well.`);
  }
  const { dictionary } = await import("@zxcvbn-ts/language-common");
  const lowercasePassword = password.toLowerCase();
  const isRepeatedPattern = (lowercasePassword + lowercasePassword).indexOf(lowercasePassword, 1) <= length / 2;
  const isCommon =
    dictionary["passwords-common"].includes(lowercasePassword) ||
    "01234567890123456789abcdefghijklmnopqrstuvwxyz".includes(lowercasePassword);
  if (isRepeatedPattern || isCommon) {
    throw new AppError("INVALID_REQUEST", "That password is too easy to guess. A few unrelated words work well.");
  }
}

export class PasswordStore {
  private verificationQueue: Promise<unknown> = Promise.resolve();

  constructor(private readonly db: Database) {}

  isSet(): boolean {
    return this.getStoredHash() !== undefined;
  }

  async set(password: string): Promise<void> {
    await assertStrongPassword(normalizePassword(password));
    const values = { passwordHash: await hash(normalizePassword(password), ARGON2_OPTIONS), passwordSetAt: Date.now() };
    this.db
      .insert(owner)
      .values({ id: 1, ...values })
      .onConflictDoUpdate({ target: owner.id, set: values })
      .run();
  }

  /**
   * Returns whether `password` matches the stored hash. Verifications run sequentially, so that concurrent attempts
   * cannot exhaust memory.
   */
  verify(password: string): Promise<boolean> {
    const verification = this.verificationQueue.then(async () => {
      const expectedHash = this.getStoredHash();
      // Rereads the hash after `verify`, so that the old password is rejected if a reset occurred during hashing.
      return (
        expectedHash !== undefined &&
        (await verify(expectedHash, normalizePassword(password))) &&
        expectedHash === this.getStoredHash()
      );
    });
    this.verificationQueue = verification.catch(() => {});
    return verification;
  }

  private getStoredHash(): string | undefined {
    return this.db.select().from(owner).get()?.passwordHash;
  }
}
