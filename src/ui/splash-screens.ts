/**
 * Width and height in points, and device pixel ratio, of each iPhone that runs iOS 17.4. iOS requires an exact match.
 */
const IPHONE_SCREEN_SIZES = [
  [375, 667, 2],
  [375, 812, 3],
  [390, 844, 3],
  [393, 852, 3],
  [402, 874, 3],
  [414, 896, 2],
  [414, 896, 3],
  [420, 912, 3],
  [428, 926, 3],
  [430, 932, 3],
  [440, 956, 3],
] as const;

export const SPLASH_SCREENS = IPHONE_SCREEN_SIZES.flatMap(([width, height, scale]) =>
  (["dark", "light"] as const).map((theme) => ({
    width,
    height,
    scale,
    theme,
    url: `/icons/splash-${width * scale}x${height * scale}-${theme}.png`,
    media: `(device-width:${width}px) and (device-height:${height}px) and (-webkit-device-pixel-ratio:${scale}) and (orientation:portrait) and (prefers-color-scheme:${theme})`,
  })),
);
