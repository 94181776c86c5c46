import { createInterface } from "node:readline";

export const hasTerminal = () => process.stdin.isTTY && process.stdout.isTTY;

let stdinLineIterator: AsyncIterator<string> | undefined;

/**
 * Prompts for a secret with masked input. If stdin is not a TTY, returns its next line, or an empty string at end of
 * input.
 */
export async function promptForSecret(message: string): Promise<string> {
  if (!process.stdin.isTTY) {
    console.log(message);
    stdinLineIterator ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    return (await stdinLineIterator.next()).value ?? "";
  }
  const { default: promptForPassword } = await import("@inquirer/password");
  return promptForPassword({ message, mask: true, theme: { prefix: "" } });
}

/**
 * Replaces control characters in `text` with spaces, so that model output and imported text cannot inject terminal
 * escape sequences.
 */
export const sanitizeForTerminal = (text: string) => text.replace(/\p{Cc}/gu, " ");
