// Entry point of the child process that converts uploads until it is killed. Started by `ConverterWorker`.
import { readFile } from "node:fs/promises";
import { isAppError } from "../core/errors";
import { convertUpload } from "../files/convert";
import type { ConverterResponse, ConverterSource } from "../files/converter-pool";

async function convertSource(source: ConverterSource): Promise<ConverterResponse> {
  try {
    return { convertedFile: await convertUpload(typeof source === "string" ? await readFile(source) : source) };
  } catch (error) {
    return { errorMessage: isAppError(error) ? error.message : "is damaged. Save or export it again." };
  }
}

process.once("disconnect", () => process.exit(0));
process.on("message", (source: ConverterSource) => void convertSource(source).then((reply) => process.send?.(reply)));
