import type { Command } from "commander";
import { toAppError, isAppError } from "@/lib/core/errors";
import { sanitizeForTerminal } from "./terminal";

/**
 * The umask that this process inherited. It is replaced with 0o077, so that only the owner's account can read the
 * database, uploads and logs.
 */
export const ORIGINAL_UMASK = process.umask(0o077);

/** Prints only the message of an expected or system error. Prints any other `error` with its stack trace. */
export function printError(error: unknown): void {
  if (error instanceof Error && error.name === "ExitPromptError") return;
  const isExpected = isAppError(error) || toAppError(error).details.code === "STORAGE_ERROR";
  if (isExpected) console.error(toAppError(error).message.split("\n").map(sanitizeForTerminal).join("\n"));
  else console.error(error instanceof Error && "syscall" in error ? error.message : error);
}

export async function runProgram(program: Command): Promise<void> {
  try {
    await program.parseAsync();
  } catch (error) {
    printError(error);
    process.exit(1);
  }
}
