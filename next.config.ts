import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  // Keeps the manifest and icon links in `<head>` for every browser; iOS ignores them elsewhere.
  htmlLimitedBots: /./,
  reactStrictMode: false,
  // A release directory can be inside a checkout, whose lockfile would make Next.js infer the wrong root.
  turbopack: { root: process.cwd() },
  images: { unoptimized: true },
  // `npm run typecheck` checks the types, so the build skips the check to shorten a deploy.
  typescript: { ignoreBuildErrors: true },
  experimental: { isrFlushToDisk: false },
};

export default config;
