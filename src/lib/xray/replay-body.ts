import { getNumberAtPath, getAtPath, getArrayAtPath } from "@/protocol/json";
import type { ApiFormatName } from "@/protocol/xray";
import type { ModelSelection } from "../catalog/model-selector";
import { AppError } from "../core/errors";
import { RequestBody } from "../api-formats/request-body";
import { API_FORMATS } from "../api-formats/api-formats";

/** Maps each member that can contain a reasoning budget to the key of that budget. */
const BUDGET_KEYS = { thinking: "budget_tokens", reasoning: "max_tokens" };
// The minimum reasoning budget that Anthropic accepts.
const MIN_BUDGET_TOKENS = 1024;

/**
 * Returns the output limit and reasoning budget members for the replay's `model`. Upstream requires the limit to exceed
 * any reasoning budget.
 */
function computeLimits(
  formatName: ApiFormatName,
  recordedBody: RequestBody,
  { model, answerTokens }: ModelSelection,
): Record<string, unknown> {
  const [limitKey = ""] = API_FORMATS[formatName].limitKeys
    .filter((key, index) => recordedBody.has(key) || index === 0)
    .slice(-1);
  const reasoningBudgets = Object.entries(BUDGET_KEYS).map(([name, key]) => ({
    name,
    key,
    tokens: getNumberAtPath(recordedBody.parseMember(name), key) ?? 0,
  }));
  const maxOutputTokens = Math.min(
    getNumberAtPath(recordedBody.parseMember(limitKey)) ?? Infinity,
    answerTokens + Math.max(...reasoningBudgets.map(({ tokens }) => tokens)),
    model.maxOutputTokens ?? Infinity,
  );
  const loweredTokens = Math.max(MIN_BUDGET_TOKENS, Math.floor(maxOutputTokens / 2));
  const loweredBudgets = reasoningBudgets
    .filter(({ tokens }) => tokens > 0 && tokens >= maxOutputTokens)
    .map(({ name, key }) => {
      if (loweredTokens < maxOutputTokens)
        return [name, { ...Object(recordedBody.parseMember(name)), [key]: loweredTokens }];
      return [name, getAtPath(recordedBody.parseMember(name), "type") ? { type: "disabled" } : { enabled: false }];
    });
  return { [limitKey]: maxOutputTokens, ...Object.fromEntries(loweredBudgets) };
}

/**
 * Builds the replay request from `recordedBody`, which is in the format `formatName`. Ollama's native format is
 * converted to Chat Completions.
 */
export function buildReplayBody(
  formatName: ApiFormatName,
  recordedBody: RequestBody,
  selection: ModelSelection,
): RequestBody {
  const limits = computeLimits(formatName, recordedBody, selection);
  if (formatName !== "ollama") return new RequestBody(recordedBody.replaceMembers(limits));
  const messages = recordedBody.parseMember("messages");
  if (getArrayAtPath(messages).some((message) => getArrayAtPath(message, "images").length > 0))
    throw new AppError(
      "INVALID_REQUEST",
      "A local turn with pictures cannot be replayed. Regenerate the answer instead.",
    );
  return new RequestBody(Buffer.from(JSON.stringify({ messages, stream: true, ...limits })));
}
