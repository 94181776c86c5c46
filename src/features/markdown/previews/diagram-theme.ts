/** The app's color tokens as `#rrggbb`. An SVG loaded as an image cannot read the page's custom properties. */
export type DiagramColors = Record<"background" | "nodeFill" | "groupFill" | "border" | "foreground", string>;

/**
 * Ratio of `foreground` in each fill color of a series. Adjacent entries differ the most, and text in `foreground` is readable on
 * each.
 */
const FILL_MIX_RATIOS = [0.14, 0.36, 0.22, 0.44, 0.08, 0.3];
/** Ratio of `foreground` in the colors of lines and bars, which contain no text. */
const STROKE_MIX_RATIOS = [0.45, 0.95, 0.7, 0.3, 0.82, 0.57];
const SERIES_LENGTH = 12;

function mixColors(baseColor: string, blendColor: string, ratio: number): string {
  const channels = [1, 3, 5].map((index) => {
    const [baseChannel = 0, blendChannel = 0] = [baseColor, blendColor].map((color) =>
      parseInt(color.slice(index, index + 2), 16),
    );
    return Math.round(baseChannel + (blendChannel - baseChannel) * ratio);
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Returns the variables of Mermaid's base theme in the app's grayscale palette. Series differ by shade. */
export function createThemeVariables(
  { background, nodeFill, groupFill, border, foreground }: DiagramColors,
  isDark: boolean,
) {
  const fillColors = FILL_MIX_RATIOS.map((ratio) => mixColors(background, foreground, ratio));
  const strokeColors = STROKE_MIX_RATIOS.map((ratio) => mixColors(background, foreground, ratio));
  const createSeries = (prefix: string, colors: string[], firstIndex = 0) =>
    Object.fromEntries(
      Array.from({ length: SERIES_LENGTH }, (_, index) => [
        prefix + (firstIndex + index),
        colors[index % colors.length],
      ]),
    );
  const assignColor = (color: string | undefined, variableNames: string) =>
    Object.fromEntries(variableNames.split(" ").map((name) => [name, color]));
  return {
    darkMode: isDark,
    useGradient: false,
    pieOpacity: "1",
    ...assignColor(background, "background edgeLabelBackground altSectionBkgColor pieStrokeColor"),
    ...assignColor(nodeFill, "primaryColor doneTaskBkgColor"),
    ...assignColor(groupFill, "secondaryColor tertiaryColor noteBkgColor excludeBkgColor"),
    ...assignColor(
      border,
      "lineColor primaryBorderColor noteBorderColor gridColor doneTaskBorderColor pieOuterStrokeColor",
    ),
    ...assignColor(foreground, "textColor primaryTextColor noteTextColor critBorderColor todayLineColor vertLineColor"),
    ...assignColor(fillColors[1], "critBkgColor"),
    ...assignColor(strokeColors[2], "faceColor"),
    ...assignColor(fillColors[2], "activeTaskBkgColor"),
    ...createSeries("pie", fillColors, 1),
    ...createSeries("actor", strokeColors),
    ...createSeries("venn", strokeColors, 1),
    ...createSeries("cScale", fillColors),
    ...createSeries("cScaleLabel", [foreground]),
    ...createSeries("cScaleInv", [border]),
    ...createSeries("fillType", fillColors),
    ...createSeries("git", fillColors),
    ...createSeries("gitInv", [foreground]),
    ...createSeries("gitBranchLabel", [foreground]),
    xyChart: { backgroundColor: background, plotColorPalette: strokeColors.join(",") },
  };
}
