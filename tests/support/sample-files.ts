import { strToU8, zipSync } from "fflate";
import sharp from "sharp";

/**
 * Returns a JPEG with EXIF orientation 6 and a fake GPS position. After rotation, its height exceeds its width and its
 * top half is red.
 */
export function createRotatedJpeg(width = 600, height = 300) {
  const redHalf = { input: { create: { width: width / 2, height, channels: 3, background: "red" } }, left: 0, top: 0 };
  return sharp({ create: { width, height, channels: 3, background: "blue" } })
    .composite([redHalf])
    .withExif({ IFD3: { GPSLatitudeRef: "N", GPSLatitude: "12/1 34/1 56/1" } })
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
}

export function createPdf(text) {
  const content = `BT /F1 12 Tf 20 50 Td (${text}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
  ];
  return Buffer.from(
    `%PDF-1.4\n${objects.map((body, index) => `${index + 1} 0 obj\n${body}\nendobj\n`).join("")}trailer\n<</Root 1 0 R>>\n%%EOF`,
  );
}

export function createDocx(text) {
  const documentXml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:body></w:document>`;
  return zipSync({ "word/document.xml": strToU8(documentXml) });
}

/** Returns an uncompressed PDF of `pageCount` pages, each with one line of text. */
export function createMultiPagePdf(pageCount, text = "Page") {
  const pageIndexes = Array.from({ length: pageCount }, (_, index) => index);
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${pageIndexes.map((index) => `${3 + 2 * index} 0 R`).join(" ")}]/Count ${pageCount}>>`,
    ...pageIndexes.flatMap((index) => {
      const content = `BT /F1 12 Tf 20 50 Td (${text} ${index + 1}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents ${4 + 2 * index} 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  return Buffer.from(
    `%PDF-1.4\n${objects.map((body, index) => `${index + 1} 0 obj\n${body}\nendobj\n`).join("")}trailer\n<</Root 1 0 R>>\n%%EOF`,
  );
}

export const createPng = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: "gray" } })
    .png()
    .toBuffer();
