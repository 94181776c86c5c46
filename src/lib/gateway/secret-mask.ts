export const REDACTION_MARKER = "[redacted]";
// The first 8 characters of an API key only identify its issuer. They are emitted unmasked, so ordinary text is never
// buffered.
const PUBLIC_PREFIX_LENGTH = 8;

/** Returns `secret` without its public prefix, or "" if it is no longer than `PUBLIC_PREFIX_LENGTH`. */
export const getPrivatePart = (secret: string) => secret.slice(PUBLIC_PREFIX_LENGTH);

export function maskSecret(text: string, secret: string): string {
  const privatePart = getPrivatePart(secret);
  return privatePart ? text.replaceAll(privatePart, REDACTION_MARKER) : text;
}

/** Masks `secret` in streamed text, even if it spans chunk boundaries. */
export class StreamingSecretMask {
  /** The longest suffix of the text received so far that is a prefix of `secret`. */
  private partialMatch = "";

  constructor(private readonly secret: string) {}

  push(chunk: string): string {
    if (this.secret.length <= PUBLIC_PREFIX_LENGTH) return chunk;
    const emittedLength = Math.min(this.partialMatch.length, PUBLIC_PREFIX_LENGTH);
    const text = (this.partialMatch + chunk).replaceAll(
      this.secret,
      () => this.secret.slice(0, PUBLIC_PREFIX_LENGTH) + REDACTION_MARKER,
    );
    let matchLength = Math.min(text.length, this.secret.length - 1);
    while (matchLength > 0 && !text.endsWith(this.secret.slice(0, matchLength))) matchLength--;
    this.partialMatch = text.slice(text.length - matchLength);
    return text.slice(emittedLength, text.length - Math.max(0, matchLength - PUBLIC_PREFIX_LENGTH));
  }

  /** Returns and clears the buffered text, which matched only a prefix of `secret`. */
  flush(): string {
    const bufferedText = this.partialMatch.slice(PUBLIC_PREFIX_LENGTH);
    this.partialMatch = "";
    return bufferedText;
  }
}
