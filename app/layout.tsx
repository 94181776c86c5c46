import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import { SPLASH_SCREENS } from "@/ui/splash-screens";
import "@/ui/tokens.css";
import "@/ui/base.css";
import type { Metadata, Viewport } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { APPEARANCE_SCRIPT, THEME_COLORS } from "@/ui/appearance";

export const metadata: Metadata = {
  title: "chat.spboucher.ai",
  icons: { icon: "/icons/icon.svg", apple: "/icons/apple-touch-icon.png" },
  appleWebApp: {
    title: "Chat",
    statusBarStyle: "default",
    startupImage: SPLASH_SCREENS.map(({ url, media }) => ({ url, media })),
  },
  // iOS shows no splash screen without this prefixed meta tag, and Next.js emits only the standard name.
  other: { "apple-mobile-web-app-capable": "yes" },
  formatDetection: { telephone: false },
};

export const viewport: Viewport = {
  viewportFit: "cover",
  interactiveWidget: "resizes-content",
  themeColor: Object.entries(THEME_COLORS).map(([theme, color]) => ({
    media: `(prefers-color-scheme: ${theme})`,
    color,
  })),
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  const nonce = (await headers()).get("x-nonce") ?? undefined;
  return (
    // `APPEARANCE_SCRIPT` sets the theme before React hydrates the page.
    <html lang="en" suppressHydrationWarning>
      <head>
        <script nonce={nonce} suppressHydrationWarning dangerouslySetInnerHTML={{ __html: APPEARANCE_SCRIPT }} />
      </head>
      <body>{children}</body>
    </html>
  );
}
