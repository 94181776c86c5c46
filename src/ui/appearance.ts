const FONTS_KEY = "fonts";

/** Background color of the toolbars in each theme, for code that cannot read tokens.css. */
export const THEME_COLORS = { dark: "#212a35", light: "#e4e9ee" };
/** The localStorage keys of the appearance preferences. An empty value selects the default. */
export type AppearancePreference = "theme" | "code" | "size";

/**
 * Applies the appearance preferences before the first paint and on each `appearancechange` event. A string, because it
 * is inlined in the document head.
 */
export const APPEARANCE_SCRIPT = `{
  const light = matchMedia("(prefers-color-scheme: light)");
  // The first theme-color tag takes precedence. The static tags follow the system theme, not the stored preference.
  const themeColorMeta = Object.assign(document.createElement("meta"), { name: "theme-color" });
  document.head.prepend(themeColorMeta);
  const applyAppearance = () => {
    const choice = localStorage.getItem("theme");
    const isLight = choice === "light" || (choice !== "dark" && light.matches);
    document.documentElement.dataset.theme = isLight ? "light" : "dark";
    document.documentElement.toggleAttribute("data-fonts", "${FONTS_KEY}" in localStorage);
    for (const name of ["code", "size"]) document.documentElement.dataset[name] = localStorage.getItem(name) ?? "";
    themeColorMeta.content = isLight ? "${THEME_COLORS.light}" : "${THEME_COLORS.dark}";
  };
  applyAppearance();
  light.addEventListener("change", applyAppearance);
  addEventListener("appearancechange", applyAppearance);
}`;

export function setAppearancePreference(preference: AppearancePreference, value: string): void {
  localStorage.setItem(preference, value);
  dispatchEvent(new Event("appearancechange"));
}

/**
 * Enables the web fonts after 100 ms. Later visits enable them from the first paint, when they are in the browser's
 * cache.
 */
export function loadFonts(): void {
  if (FONTS_KEY in localStorage) return;
  setTimeout(() => {
    localStorage.setItem(FONTS_KEY, "cached");
    dispatchEvent(new Event("appearancechange"));
  }, 100);
}
