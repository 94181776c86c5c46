import type { ClientConfiguration } from "@/protocol/agents";
import { writeClaudeSettings } from "./claude-settings";

interface ClientSetupOptions extends ClientConfiguration {
  url: string;
  token: string;
  /** Directory that only the current user can read. It is deleted when the client exits. */
  privateDirectory: string;
  /** The value of the `--settings` that the owner passed to Claude Code. */
  ownerSettings?: string;
}

/** Arguments to prepend to the user's arguments, and environment variables to add. `args` never contains the token. */
interface ClientSetup {
  args: string[];
  env: Record<string, string>;
}

/** Clears the variables that make Claude Code ignore `ANTHROPIC_BASE_URL` and call a cloud provider directly. */
const DISABLED_CLOUD_PROVIDERS_ENV = Object.fromEntries(
  ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map((name) => [`CLAUDE_CODE_USE_${name}`, ""]),
);

function createClaudeSetup({
  url,
  token,
  model,
  aliases,
  windowTokens,
  answerTokens,
  privateDirectory,
  ownerSettings,
}: ClientSetupOptions): ClientSetup {
  const modelFamilyEntries = ["opus", "sonnet", "haiku", "fable"].map((name) => [
    `ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`,
    aliases[name] ?? model,
  ]);
  const env: Record<string, string> = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_API_KEY: "",
    ...Object.fromEntries(modelFamilyEntries),
    CLAUDE_CODE_SUBAGENT_MODEL: aliases.subagent ?? model,
    CLAUDE_CODE_SUBAGENT_MODEL_FORCE: "1",
    // Claude Code assumes a context window of one million tokens for an unknown model.
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(windowTokens),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(answerTokens),
    // Disables the model fallback and the non-streaming fallback, which would each resend a rejected request.
    CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
    CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: "1",
    // OpenRouter's schema does not list the fields that the beta features add.
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ...DISABLED_CLOUD_PROVIDERS_ENV,
  };
  // Claude Code's settings file overrides the environment, and `--settings` overrides that file.
  return { args: ["--settings", writeClaudeSettings(privateDirectory, env, ownerSettings), "--model", model], env };
}

function createCodexSetup({ url, token, model, windowTokens }: ClientSetupOptions): ClientSetup {
  const settings = [
    'model_provider="spchat"',
    `model_providers.spchat={name="spchat",base_url=${JSON.stringify(`${url}/v1`)},wire_api="responses",env_key="SPCHAT_AGENT_TOKEN"}`,
    `model=${JSON.stringify(model)}`,
    `model_context_window=${windowTokens}`,
    'web_search="disabled"',
  ];
  return { args: settings.flatMap((setting) => ["-c", setting]), env: { SPCHAT_AGENT_TOKEN: token } };
}

/** Returns the environment variables that the vendors' SDKs, and clients built on them, read. */
function createGenericSetup({ url, token, model, windowTokens }: ClientSetupOptions): ClientSetup {
  const openAiCompatibleEntries = ["OPENAI", "XAI", "GROK"].flatMap((vendor) => [
    [`${vendor}_BASE_URL`, `${url}/v1`],
    [`${vendor}_API_KEY`, token],
    [`${vendor}_MODEL`, model],
  ]);
  const anthropicEnv = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_API_KEY: "",
    ANTHROPIC_MODEL: model,
    ...DISABLED_CLOUD_PROVIDERS_ENV,
  };
  return {
    args: [],
    env: {
      ...Object.fromEntries(openAiCompatibleEntries),
      ...anthropicEnv,
      SPCHAT_MODEL: model,
      SPCHAT_WINDOW: String(windowTokens),
    },
  };
}

export const KNOWN_CLIENTS = new Map([
  ["claude", createClaudeSetup],
  ["codex", createCodexSetup],
]);

export const createClientSetup = (client: string, options: ClientSetupOptions) =>
  (KNOWN_CLIENTS.get(client) ?? createGenericSetup)(options);
