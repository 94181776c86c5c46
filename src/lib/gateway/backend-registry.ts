import { getBackendPolicy } from "@/protocol/backend-policy";
import type { ModelDefinition } from "@/protocol/models";
import { AppError } from "../core/errors";
import type { Backend } from "./types";

const MISSING_CONFIGURATION_MESSAGES = {
  cloud: 'Add OPENROUTER_API_KEY to .env and restart the server, or try "npm run demo".',
  local: "Add OLLAMA_URL to .env and restart the server.",
};

/** The view of `BackendRegistry` for a consumer that uses only the gateway `Name`. */
export interface GatewayProvider<Name extends keyof Backend> {
  getBackend(model: ModelDefinition): Pick<Backend, Name>;
}

/** Holds the configured `cloud` and `local` backends. Each model belongs to exactly one backend, with no fallback. */
export class BackendRegistry {
  constructor(private readonly backends: { cloud?: Backend; local?: Backend }) {}

  /** Returns the backend of `model`. Throws KEY_MISSING if that backend is not configured. */
  getBackend(model: ModelDefinition): Backend {
    const { backendId } = getBackendPolicy(model);
    const backend = this.backends[backendId];
    if (!backend) throw new AppError("KEY_MISSING", MISSING_CONFIGURATION_MESSAGES[backendId]);
    return backend;
  }

  assertConfigured(model: ModelDefinition): void {
    this.getBackend(model);
  }
}
