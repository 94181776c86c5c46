import { AppError } from "../core/errors";
import { NEWER_FORMAT_MESSAGE, RECORDINGS_FILE } from "./recordings-file";

// Errors are matched by message, because `code` is lost when an error is transferred from the worker.
const KNOWN_CAUSES: [pattern: RegExp, message: string, isRetryable: boolean][] = [
  [
    /file is not a database|disk image is malformed/,
    `${RECORDINGS_FILE} is damaged. Stop the server and move it out of the data directory. A backup has the starred threads.`,
    false,
  ],
  [
    new RegExp(RegExp.escape(NEWER_FORMAT_MESSAGE)),
    `${RECORDINGS_FILE} was written by a newer release. Deploy that release to read it.`,
    false,
  ],
  [/database is locked/, `Another process has locked ${RECORDINGS_FILE}. Retry in a moment.`, true],
  [/disk is full|disk I\/O error/, "The server's disk is full or failing. Free some space there, then retry.", true],
  [
    /unable to open database|readonly database/,
    `The server cannot open ${RECORDINGS_FILE} for writing. Check its owner and permissions in the data directory.`,
    false,
  ],
];

/**
 * Returns a STORAGE_ERROR if `error` matches one of `KNOWN_CAUSES`. Any other `error` is a bug, and is returned
 * unchanged.
 */
export function toStorageError(error: unknown): unknown {
  const knownCause = KNOWN_CAUSES.find(([pattern]) => error instanceof Error && pattern.test(error.message));
  return knownCause ? new AppError("STORAGE_ERROR", knownCause[1], { retryable: knownCause[2], cause: error }) : error;
}
