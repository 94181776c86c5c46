import { existsSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import type { ModelMessageFile } from "../gateway/types";
import { isAppError } from "../core/errors";
import type { ConverterPool } from "./converter-pool";
import { writePartFile } from "./part-file";

type StoredImage = Pick<ModelMessageFile, "path" | "mediaType">;

const getScaledCopy = (originalPath: string, mediaType: string): StoredImage => ({
  path: `${originalPath}.scaled.${mediaType.replace("image/", "")}`,
  mediaType,
});

/** Returns the possible scaled copies of the upload at `originalPath`, one for each output format of the converter. */
export const listScaledCopies = (originalPath: string) =>
  ["image/jpeg", "image/png"].map((mediaType) => getScaledCopy(originalPath, mediaType));

/**
 * Returns a copy of `image` scaled to `MAX_IMAGE_SIDE_PX`, creating it on first use. The original is kept for viewing and
 * export. Returns the original if it cannot be decoded, so that the provider reports the error.
 */
export async function ensureScaledCopy(converterPool: ConverterPool, image: ModelMessageFile): Promise<StoredImage> {
  const existingCopy = listScaledCopies(image.path).find(({ path }) => existsSync(path));
  if (existingCopy) return existingCopy;
  const convertedFile = await converterPool.convert(image.name, image.path).catch((error: unknown) => {
    if (!isAppError(error)) throw error;
  });
  if (!convertedFile?.bytes) return image;
  await using partFile = await writePartFile(dirname(image.path), [convertedFile.bytes]);
  // The original may have been purged during the conversion.
  if (!existsSync(image.path)) return image;
  const scaledCopy = getScaledCopy(image.path, convertedFile.mediaType);
  renameSync(partFile.path, scaledCopy.path);
  return scaledCopy;
}
