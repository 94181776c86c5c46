import { apiKeySchema, type Config } from "@/lib/core/config";
import { createOpenRouterBackend } from "@/lib/openrouter";
import { toAppError } from "@/lib/core/errors";
import { updateEnvFile } from "./env-file";
import { promptForSecret } from "./terminal";

/**
 * Prompts until the owner enters a valid API key, which is saved in `envFile` and returned. Returns undefined on empty
 * input.
 */
export async function promptForApiKey(config: Config, envFile: string): Promise<string | undefined> {
  for (;;) {
    const apiKey = (await promptForSecret("OpenRouter key (from openrouter.ai/keys; Return to skip):")).trim();
    if (!apiKey) return undefined;
    const errorMessage = apiKeySchema.safeParse(apiKey).success
      ? await getApiKeyError(config, apiKey)
      : "A key has no spaces or accents.";
    if (errorMessage) {
      console.error(errorMessage);
      continue;
    }
    updateEnvFile(envFile, { OPENROUTER_API_KEY: apiKey });
    console.log(`The key works, and is saved in ${envFile}.`);
    return apiKey;
  }
}

export async function getApiKeyError({ openRouterUrl }: Config, apiKey: string): Promise<string | undefined> {
  try {
    await createOpenRouterBackend({ baseUrl: openRouterUrl, apiKey }).billing.validateKey();
    return undefined;
  } catch (error) {
    const { code, message, retryable } = toAppError(error).details;
    return code === "AUTHENTICATION_ERROR" && !retryable
      ? "OpenRouter will not let that key chat. Use an ordinary, active key."
      : message;
  }
}
