import { test } from "vitest";
import { verifyPackageInstall } from "../support/package-install";

test("spchat serve handles a conversation when installed from npm pack", { timeout: 300_000 }, () =>
  verifyPackageInstall("pack"),
);
