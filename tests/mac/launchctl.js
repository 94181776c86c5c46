// A fake launchctl that runs the programs in the agents' plists. It stores its state in $HOME/launchd.
import { spawn } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { isAbsolute, join } from "node:path";
import * as plist from "plist";

const [command, target, path] = process.argv.slice(2);
const stateDirectory = join(process.env.HOME, "launchd");
mkdirSync(stateDirectory, { recursive: true });
const getStatePath = (label) => join(stateDirectory, label.replace(/^.*\//, ""));
const exitWithError = (exitCode, message) => {
  console.error(message);
  return process.exit(exitCode);
};
const recordCall = (label) =>
  appendFileSync(join(stateDirectory, "calls"), `${command} ${label.replace(/^.*\./, "")}\n`);

if (!/^gui\/\d+/.test(target)) exitWithError(64, "Unknown domain");

if (command === "print") {
  if (!existsSync(getStatePath(target))) exitWithError(113, "Could not find service");
} else if (command === "bootout") {
  recordCall(target);
  const pid = Number(readFileSync(getStatePath(target), "utf8"));
  // As with the real launchctl, `bootout` returns before the job has exited.
  if (pid) process.kill(pid, "SIGTERM");
  else rmSync(getStatePath(target));
} else if (command === "bootstrap") {
  const job = plist.parse(readFileSync(path, "utf8"));
  if (existsSync(getStatePath(job.Label)) || statSync(path).mode & 0o022 || !isAbsolute(job.ProgramArguments[0]))
    exitWithError(5, "Bootstrap failed: 5");
  recordCall(job.Label);
  writeFileSync(getStatePath(job.Label), "0");
  if (job.RunAtLoad) {
    const logDescriptor = openSync(job.StandardOutPath, "a");
    const supervisorScript = 'state="$1"; shift; "$@" & echo $! > "$state"; wait $!; rm "$state"';
    spawn("/bin/sh", ["-c", supervisorScript, "sh", getStatePath(job.Label), ...job.ProgramArguments], {
      ...{ cwd: job.WorkingDirectory, detached: true, stdio: ["ignore", logDescriptor, logDescriptor] },
      env: { HOME: process.env.HOME, PATH: "/usr/bin:/bin:/usr/sbin:/sbin", ...job.EnvironmentVariables },
    }).unref();
  }
} else if (command !== "enable") {
  exitWithError(64, `Unknown command ${command}`);
}
