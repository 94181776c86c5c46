// Preloaded with --import. Sends this process SIGKILL before its CRASH_AT-th `renameSync`, or, with CRASH_AT=snapshot,
// as soon as SQLite has copied the database.
import fs from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";

const killProcess = () => process.kill(process.pid, "SIGKILL");

if (process.env.CRASH_AT === "snapshot") {
  const { prototype } = createRequire(process.argv[1])("better-sqlite3");
  const { backup } = prototype;
  prototype.backup = function (...args) {
    return backup.apply(this, args).then(killProcess);
  };
} else {
  const { renameSync } = fs;
  let renameCount = 0;
  fs.renameSync = (...args) => {
    renameCount++;
    if (renameCount === Number(process.env.CRASH_AT)) killProcess();
    return renameSync(...args);
  };
  syncBuiltinESMExports();
}
