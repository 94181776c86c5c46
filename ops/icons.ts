// Run `npx tsx ops/icons.ts` to generate every image in public/icons from the logo in `buildLogoSvg`.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { THEME_COLORS } from "@/ui/appearance";
import { SPLASH_SCREENS } from "@/ui/splash-screens";

const PUBLIC_DIRECTORY = join(import.meta.dirname, "../public");

const ICON_COLORS = {
  dark: {
    insetFill: "#0f141a",
    insetEdge: "#3a4757",
    bodyFill: "#3d4b5e",
    highlight: "#5a6a7f",
    labelStroke: "#e7edf3",
    inactivePinStroke: "#212a35",
  },
  light: {
    insetFill: "#c9d2db",
    insetEdge: "#ffffff",
    bodyFill: "#ffffff",
    highlight: "#ffffff",
    labelStroke: "#141d27",
    inactivePinStroke: "#d5dce3",
  },
};
type Theme = keyof typeof ICON_COLORS;

/** Returns the logo's SVG elements (a cartridge with highlighted pins), 400 units wide and centered on the origin. */
function buildLogoSvg(theme: Theme): string {
  const { insetFill, insetEdge, bodyFill, highlight, labelStroke, inactivePinStroke } = ICON_COLORS[theme];
  const outlinePath = "M-166-104H78l56 56V96a8 8 0 0 1-8 8H-166a16 16 0 0 1-16-16V-88a16 16 0 0 1 16-16z";
  return `<rect x="-200" y="-118" width="400" height="244" rx="30" fill="${insetEdge}"/>
    <rect x="-200" y="-122" width="400" height="244" rx="30" fill="${insetFill}"/>
    <path d="${outlinePath}" fill="${highlight}"/><path d="${outlinePath}" fill="${bodyFill}" transform="translate(0 3) scale(1 .97)"/>
    <path d="M-152-46H10" stroke="${labelStroke}" stroke-width="34"/>
    <path d="M-152 50h106" stroke="#e5ad52" stroke-width="48" stroke-dasharray="16 14"/>
    <path d="M-32 50h136" stroke="${inactivePinStroke}" stroke-width="48" stroke-dasharray="16 14"/>
    <path d="M160-36v128" stroke="#35c9ba" stroke-width="52" stroke-dasharray="20 16"/>`;
}

function buildImageSvg(width: number, height: number, logoWidth: number, theme: Theme, cornerRadius = 0): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">
  <rect width="${width}" height="${height}" rx="${cornerRadius}" fill="${THEME_COLORS[theme]}"/>
  <g transform="translate(${width / 2} ${height / 2}) scale(${logoWidth / 400})">
    ${buildLogoSvg(theme)}
  </g>
</svg>
`;
}

const writePng = (url: string, svg: string) =>
  sharp(Buffer.from(svg)).png({ palette: true, dither: 0 }).toFile(join(PUBLIC_DIRECTORY, url));
const buildRoundedIconSvg = (size: number) => buildImageSvg(size, size, size * 0.8, "dark", size * 0.1875);

await writeFile(join(PUBLIC_DIRECTORY, "icons/icon.svg"), buildRoundedIconSvg(512));
// The Apple touch icon is opaque and square, because iOS rounds the corners and fills transparent pixels with black.
await writePng("icons/apple-touch-icon.png", buildImageSvg(180, 180, 140, "dark"));
for (const size of [192, 512]) {
  await writePng(`icons/any-${size}.png`, buildRoundedIconSvg(size));
  // Android may crop a maskable icon to a circle with a diameter of 80% of its width.
  await writePng(`icons/maskable-${size}.png`, buildImageSvg(size, size, size * 0.68, "dark"));
}
for (const { url, width, height, scale, theme } of SPLASH_SCREENS)
  await writePng(url, buildImageSvg(width * scale, height * scale, 132 * scale, theme));
