import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** Directories under which macOS and Linux mount drives. */
const MOUNT_ROOTS = ["/Volumes", "/mnt", "/media", "/run/media"];

export const findExistingAncestor = (path: string): string =>
  existsSync(path) ? path : findExistingAncestor(dirname(path));

/** Returns the device id of the volume that contains `path`, or of its nearest existing ancestor. */
export const getDeviceId = (path: string) => statSync(findExistingAncestor(path)).dev;

/**
 * Returns true if `path` does not exist, is under one of `mountRoots`, and has no ancestor on a drive mounted under
 * that root.
 */
export function isOnUnmountedDrive(path: string, mountRoots = MOUNT_ROOTS): boolean {
  if (existsSync(path)) return false;
  const ancestor = realpathSync(findExistingAncestor(path));
  return mountRoots.some(
    (root) => `${ancestor}/`.startsWith(`${root}/`) && getDeviceId(root) === getDeviceId(ancestor),
  );
}
