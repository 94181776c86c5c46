import { mkdirSync, mkdtempDisposableSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isOnUnmountedDrive } from "@/lib/core/mounts";

test("a missing directory under a mount root is on an unmounted drive, unless a symlink resolves outside that root", () => {
  const directory = mkdtempDisposableSync(join(realpathSync(tmpdir()), "spchat-"));
  onTestFinished(() => directory.remove());
  const mountRoot = join(directory.path, "Volumes");
  mkdirSync(join(mountRoot, "Empty"), { recursive: true });
  symlinkSync(directory.path, join(mountRoot, "Macintosh HD"));
  const paths = ["Absent", "Absent/data", "Empty/data", "Empty", "Macintosh HD/data", "../Volumes2/data"];
  expect(paths.filter((path) => isOnUnmountedDrive(join(mountRoot, path), [mountRoot]))).toEqual([
    "Absent",
    "Absent/data",
    "Empty/data",
  ]);
});
