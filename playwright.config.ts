import { defineConfig } from "@playwright/test";

export const PHONE_DEVICE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP_DEVICE = { viewport: { width: 1360, height: 820 }, isMobile: false, hasTouch: false };

// Chromium features to disable. They load two address bar popups in each window, which cost about 1.5 s of CPU time per
// test.
const ADDRESS_BAR_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup";
// Chromium applies only the last `--disable-features` flag, so this list repeats the features that Playwright disables.
const PLAYWRIGHT_DISABLED_FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose",
  "PaintHolding,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
  "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
];

// A test runs in the phone project unless its title contains @desktop (desktop only) or @both (both projects).
export default defineConfig({
  testDir: "tests/browser",
  workers: 3,
  // The 180 s timeout allows for a shared machine that runs at a third of its normal speed.
  timeout: 180_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  // Service workers are blocked so that tests do not wait for the installation. The service worker tests enable them.
  use: {
    serviceWorkers: "block",
    colorScheme: "dark",
    actionTimeout: 15_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: [`--disable-features=${[ADDRESS_BAR_FEATURES, ...PLAYWRIGHT_DISABLED_FEATURES].join(",")}`],
    },
  },
  projects: [
    { name: "phone", use: PHONE_DEVICE, grepInvert: /@desktop/ },
    { name: "desktop", use: DESKTOP_DEVICE, grep: /@desktop|@both/ },
  ],
});
