import { IMAGE_TOKENS } from "@/protocol/token-estimate";
import type { ConvertedFile } from "./convert";

// SVG is excluded because it can contain scripts.
export const IMAGE_MEDIA_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"] as const;

/**
 * Returns the metadata of a model-generated `image` without converting it, or undefined if its type is not in
 * `IMAGE_MEDIA_TYPES`.
 */
export async function readGeneratedImageMetadata(image: Buffer): Promise<ConvertedFile | undefined> {
  const { imageMeta } = await import("image-meta");
  try {
    const { type, width, height } = imageMeta(image);
    const mediaType = IMAGE_MEDIA_TYPES.find(
      (supportedType) => supportedType === `image/${type?.replace("jpg", "jpeg")}`,
    );
    return mediaType && { kind: "image", mediaType, width, height, tokens: IMAGE_TOKENS };
  } catch {
    return undefined;
  }
}
