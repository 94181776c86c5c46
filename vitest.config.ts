import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": resolve(import.meta.dirname, "src") } },
  test: {
    include: ["tests/{unit,server}/**/*.test.{ts,tsx}"],
    setupFiles: ["tests/support/fast-check-setup.ts", "tests/support/contract-hooks.ts"],
    // Tests spend most of their time waiting for servers rather than using the CPU.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
