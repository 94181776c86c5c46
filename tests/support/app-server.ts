import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import SQLite from "better-sqlite3";
import { SIMULATOR_KEY } from "../simulator/simulator";
import { findFreePort } from "./free-port";

export const ROOT_DIRECTORY = resolve(import.meta.dirname, "../..");
export const PASSWORD = "orbit lantern maple river";

/** Contents of an initialized chat.db. Created once per test process, which saves each later test almost a second. */
let templateDatabase;

/** Runs the built app as a child process in a temporary directory, with a simulator as its upstream. */
export class AppServer {
  readonly homeDirectory = mkdtempSync(join(tmpdir(), "spchat-"));
  dataDir = join(this.homeDirectory, "data");
  env = {};
  url = "";
  /** The combined stdout and stderr of all server processes that this instance has started. */
  output = "";
  /** The executable and its leading arguments. */
  command = [process.execPath, join(ROOT_DIRECTORY, "bin/spchat.js")];
  process;

  static async create(simulator, env = {}) {
    const server = new AppServer();
    const port = env.PORT ?? (await findFreePort());
    server.url = `http://localhost:${port}`;
    server.dataDir = env.DATA_DIR ?? server.dataDir;
    // Only `PATH` is inherited, so the developer's API key and data directory cannot leak into a test.
    const baseEnv = {
      PATH: process.env.PATH,
      HOME: server.homeDirectory,
      DATA_DIR: server.dataDir,
      PORT: String(port),
    };
    server.env = { ...baseEnv, OPENROUTER_BASE_URL: simulator.url, OPENROUTER_API_KEY: SIMULATOR_KEY, ...env };
    return server;
  }

  /** Creates a server, sets the owner's password to `PASSWORD`, and starts the server. */
  static async createAndStart(simulator, env = {}) {
    const server = await AppServer.create(simulator, env);
    if (templateDatabase) {
      mkdirSync(server.dataDir, { recursive: true });
      writeFileSync(join(server.dataDir, "chat.db"), templateDatabase);
      return server.start();
    }
    const { status, output } = await server.runCli(["password"], { input: PASSWORD });
    if (status !== 0) throw new Error(output);
    // Automatic titles are disabled, so that a test counts only its own upstream requests.
    server.runSql("insert into settings values ('autoTitles', 'false')");
    templateDatabase = readFileSync(join(server.dataDir, "chat.db"));
    return server.start();
  }

  spawn(args, env = {}) {
    return spawn(this.command[0], [...this.command.slice(1), ...args], {
      cwd: this.homeDirectory,
      env: { ...this.env, ...env },
    });
  }

  async runCli(args, { input = "", env = {} } = {}) {
    const child = this.spawn(args, env);
    const result = { stdout: "", output: "" };
    child.stdout.on("data", (data) => {
      result.stdout += data;
      result.output += data;
    });
    child.stderr.on("data", (data) => (result.output += data));
    child.stdin.on("error", () => {}).end(input);
    const [status] = await once(child, "close");
    return { status, ...result };
  }

  /** Runs `spchat backup` and returns the backup's path, which is the last line of stdout. */
  async backUp(...args) {
    const { status, stdout, output } = await this.runCli(["backup", ...args]);
    if (status !== 0) throw new Error(output);
    return stdout.trim().split("\n").at(-1);
  }

  async start() {
    const outputOffset = this.output.length;
    this.process = this.spawn(["serve"]);
    await new Promise((resolveStart, rejectStart) => {
      const handleOutput = (data) => (this.output += data).includes("Serving", outputOffset) && resolveStart();
      this.process.stdout.on("data", handleOutput);
      this.process.stderr.on("data", handleOutput);
      this.process.on("close", () => rejectStart(new Error(this.output.slice(outputOffset))));
    });
    return this;
  }

  async stop(signal = "SIGKILL") {
    if (!this.process || this.process.exitCode !== null || this.process.signalCode) return;
    this.process.kill(signal);
    await once(this.process, "close");
  }

  async restart(signal = "SIGKILL") {
    await this.stop(signal);
    return this.start();
  }

  async dispose() {
    await this.stop();
    rmSync(this.homeDirectory, { recursive: true, force: true });
  }

  /** Runs `query` on chat.db. Returns the rows if the statement returns data, and the run result otherwise. */
  runSql(query, ...values) {
    const db = new SQLite(join(this.dataDir, "chat.db"));
    try {
      const statement = db.prepare(query);
      return statement.reader ? statement.all(...values) : statement.run(...values);
    } finally {
      db.close();
    }
  }
}
