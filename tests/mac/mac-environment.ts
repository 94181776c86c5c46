import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT_DIRECTORY } from "../support/app-server";

/** Copies the checkout's working tree, including uncommitted files, into a new Git repository in `directory`. */
export function copyAsRepository(directory) {
  const fileNames = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT_DIRECTORY,
    encoding: "utf8",
  });
  for (const name of fileNames.split("\0").filter((fileName) => fileName && existsSync(join(ROOT_DIRECTORY, fileName))))
    cpSync(join(ROOT_DIRECTORY, name), join(directory, name));
  const runGit = (...args) =>
    execFileSync(
      "git",
      ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args],
      { cwd: directory, stdio: "pipe" },
    );
  const commitFiles = (files = {}) => {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
    runGit("add", "--all");
    runGit("commit", "--message", "Change");
  };
  runGit("init", "--initial-branch", "main");
  commitFiles();
  return { directory, runGit, commitFiles };
}

/** A home directory with a checkout, its Git remote, and fake `launchctl` and `ngrok` executables. */
export class MacEnvironment {
  readonly remote;
  readonly checkout;
  readonly env;

  constructor(readonly homeDirectory) {
    this.remote = copyAsRepository(join(homeDirectory, "remote"));
    this.checkout = join(homeDirectory, "checkout");
    this.remote.runGit("clone", ".", this.checkout);
    // Links the build artifacts that "npm start" would create, so that a deploy reuses them instead of installing and
    // building for minutes.
    for (const artifactName of ["node_modules", "dist", ".next"])
      symlinkSync(join(ROOT_DIRECTORY, artifactName), join(this.checkout, artifactName));

    const binDirectory = join(homeDirectory, "bin");
    mkdirSync(binDirectory);
    const writeScript = (name, body) =>
      writeFileSync(join(binDirectory, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    writeScript("launchctl", `exec '${process.execPath}' '${join(import.meta.dirname, "launchctl.js")}' "$@"`);
    writeScript(
      "ngrok",
      '[ "$1" = version ] && exec echo "ngrok version ${NGROK_VERSION:-3.100.0}"\n[ "$1" = config ] && exec test -s "$4"\necho "$@"\nexec sleep 900',
    );
    this.env = { HOME: homeDirectory, PATH: `${binDirectory}:${dirname(process.execPath)}:/usr/bin:/bin` };
  }

  async deploy(args = [], { input = "", env = {} } = {}) {
    rmSync(join(this.homeDirectory, "launchd/calls"), { force: true });
    const child = spawn(join(this.checkout, "ops/deploy.sh"), args, {
      cwd: this.homeDirectory,
      env: { ...this.env, ...env },
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    child.stdin.on("error", () => {}).end(input);
    const [status] = await once(child, "close");
    return { status, output, calls: this.readLaunchdFile("calls").split("\n").filter(Boolean) };
  }

  readLaunchdFile(name) {
    const path = join(this.homeDirectory, "launchd", name);
    return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  }

  shutDown() {
    if (!existsSync(join(this.homeDirectory, "launchd"))) return;
    for (const name of readdirSync(join(this.homeDirectory, "launchd")))
      if (Number(this.readLaunchdFile(name))) process.kill(Number(this.readLaunchdFile(name)), "SIGKILL");
  }
}
