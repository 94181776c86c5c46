import { Command, Option } from "commander";
import { DEFAULT_TOKEN_CAP_USD } from "@/protocol/agents";
import { USAGE_RANGES } from "@/protocol/usage";
import { printStatus, runClient } from "./agents/run";
import { createToken, listTokens, revokeToken } from "./agents/token";
import { runBackupCommand, runRestoreCommand } from "./commands/backup";
import { runDoctorCommand } from "./doctor/doctor";
import { exportAllData, importFiles } from "./commands/import-export";
import { setPassword, unlockSignIn } from "./commands/password";
import { runProgram } from "./support/run-program";
import { runServeCommand } from "./server/serve";
import { printUsage } from "./commands/usage";

const program = new Command("spchat")
  .description("A private chat app over every OpenRouter model.")
  .enablePositionalOptions();
program
  .command("serve")
  .description("run the app")
  .option("--dev", "compile on demand and reload on change")
  .option("--keep-awake", "keep the Mac from sleeping meanwhile")
  .option("--until-idle", "stop a minute after the last client, request or open page")
  .action(runServeCommand);
program
  .command("password")
  .description("set or reset the password (asks, or reads standard input)")
  .option("--remove-totp", "also turn one-time codes off")
  .action(setPassword);
program.command("unlock").description("clear failed sign-in attempts").action(unlockSignIn);
program
  .command("usage")
  .description("print what was spent")
  .addOption(new Option("--range <range>").choices(USAGE_RANGES).default("30d"))
  .option("--time-zone <name>", "where days begin; by default, as on this machine")
  .addOption(new Option("--json", "the whole report as JSON").conflicts("csv"))
  .option("--csv", "one line for each request")
  .action(printUsage);
program
  .command("backup")
  .description("take a verified backup, and print its path")
  .option("--rotate-logs <folder>", "also compress and empty the large logs there")
  .action(runBackupCommand);
program
  .command("restore <path>")
  .description("replace the data with a backup, and keep the old data aside")
  .action(runRestoreCommand);
program
  .command("import <file...>")
  .description("add an export from ChatGPT, Claude or this app: a zip, a folder or JSON")
  .action(importFiles);
program.command("export [path]").description("write everything to a zip, and print its path").action(exportAllData);
program.command("doctor").description("check the installation, and say what to mend").action(runDoctorCommand);

const tokenCommand = program.command("token").description("manage the tokens that let agents use /v1");
tokenCommand
  .command("create <name>")
  .description("make a token, and print it last")
  .option("--budget <dollars>", 'for each day, or "chat" to spend from the chat\'s', String(DEFAULT_TOKEN_CAP_USD))
  .action(createToken);
tokenCommand.command("list").description("print each token's name, budget and last use").action(listTokens);
tokenCommand.command("revoke <name>").description("end a token for good").action(revokeToken);
program
  .command("run <client> [arguments...]")
  .description("start claude, codex or any other command, set up to go through this app")
  .option("-m, --model <name>", "a model or an alias; by default, the app's default")
  .option("--project <name>", "by default, the current folder's name")
  .passThroughOptions()
  .action(runClient);
program
  .command("status")
  .description("say whether a server runs, and list the clients that run started")
  .action(printStatus);

await runProgram(program);
