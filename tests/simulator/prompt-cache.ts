import { createHash } from "node:crypto";
import { countJsonTokens, countMessageTokens, getContentParts } from "./request-validation";

const MIN_CACHEABLE_TOKENS = 1024;

/**
 * Simulates prompt caching. A hit requires an unchanged prefix and the same host, which only a `session_id` guarantees
 * here. A model with a cache write price caches only up to a `cache_control` marker; other models cache automatically.
 */
export class PromptCache {
  private readonly prefixHashes = new Set<string>();

  /**
   * Returns the token counts read from and written to the cache. `isChatCompletion` is false for the Messages and
   * Responses formats, whose items are counted as JSON.
   */
  lookUpAndStore({ body, headers }, model, isChatCompletion) {
    const sessionId = body.session_id ?? headers["x-session-id"];
    if (!model?.pricing.input_cache_read || !sessionId) return undefined;
    const requiresMarker = Boolean(model.pricing.input_cache_write);
    const hash = createHash("sha256").update(`${sessionId} ${body.model}`);
    const systemMessages = [body.system, body.instructions]
      .filter(Boolean)
      .map((content) => ({ role: "system", content }));
    const input = body.messages ?? body.input ?? [];
    const messages = [...systemMessages, ...(Array.isArray(input) ? input : [{ role: "user", content: input }])];
    let [prefixTokens, cachedTokens, storedTokens] = [0, 0, 0];
    for (const [index, message] of messages.entries()) {
      const parts = message.role ? getContentParts(message) : [message];
      const unmarkedParts = parts.map(({ cache_control: _, ...part }) => part);
      const prefixHash = hash
        .update(JSON.stringify([message.role, unmarkedParts]))
        .copy()
        .digest("hex");
      prefixTokens += isChatCompletion
        ? countMessageTokens(message, body, model)
        : countJsonTokens(message, body, model) - 1;
      if (this.prefixHashes.has(prefixHash)) cachedTokens = prefixTokens;
      const hasCacheMarker =
        parts.some((part) => part.cache_control) || (body.cache_control && index === messages.length - 1);
      if (prefixTokens < MIN_CACHEABLE_TOKENS || (requiresMarker && !hasCacheMarker)) continue;
      this.prefixHashes.add(prefixHash);
      storedTokens = prefixTokens;
    }
    return { cachedTokens, writtenTokens: requiresMarker ? Math.max(0, storedTokens - cachedTokens) : 0 };
  }
}
