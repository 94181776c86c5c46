import { MODELS } from "./catalog";
import { createErrorResponse, HTTP_ERROR_RESPONSES } from "./failures";
import { extractMediaParts, isMediaPart, measureMediaPart } from "./media";

const TEMPLATE_TOKENS = 30;

export const getContentParts = ({ content }) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
export const getMessageText = (message) =>
  getContentParts(message)
    .map((part) => part.text ?? "")
    .join("");

/**
 * Counts one token per four ASCII characters and one per non-ASCII character. Shares no code with the app's estimator.
 */
export function countTokens(text) {
  const nonAsciiCount = text.match(/[^\0-\x7f]/g)?.length ?? 0;
  return Math.ceil((text.length - nonAsciiCount) / 4) + nonAsciiCount;
}

const countMediaTokens = (mediaParts, body, model) =>
  mediaParts.reduce((sum, part) => sum + measureMediaPart(part, body, model).tokens, 0);

export const countMessageTokens = (message, body?, model?) =>
  4 +
  countTokens(getMessageText(message)) +
  countMediaTokens(getContentParts(message).filter(isMediaPart), body, model);
export const countPromptTokens = (body, model?) =>
  body.messages.reduce((sum, message) => sum + countMessageTokens(message, body, model), TEMPLATE_TOKENS);

/** Counts any JSON `value` of a Messages or Responses request: its serialization as text, and its media by size. */
export function countJsonTokens(value, body, model) {
  const { mediaParts, json } = extractMediaParts(value);
  return countTokens(json) + countMediaTokens(mediaParts, body, model);
}

/**
 * Returns the error response with which OpenRouter or its host would reject `body`, or undefined if `body` is valid.
 */
export function findValidationError(body, model, balanceUsd) {
  if (!model) return createErrorResponse(400, `${body.model} is not a valid model ID`);
  if (model.id.endsWith(":batch")) return HTTP_ERROR_RESPONSES["batch-only"];
  if (model.id === MODELS.keeper && body.provider?.data_collection === "deny")
    return HTTP_ERROR_RESPONSES["data-policy"];

  const { messages = [], max_tokens: maxTokens = 65_536 } = body;
  const isEmpty = (message) =>
    !getMessageText(message).trim() && getContentParts(message).every(({ type }) => type === "text");
  if (messages.length === 0 || messages.some(isEmpty))
    return createErrorResponse(400, "Message content must not be empty.");
  if (messages.length > 1000) return createErrorResponse(400, "At most 1000 messages are allowed.");
  if (messages.find(({ role }) => role !== "system")?.role !== "user")
    return createErrorResponse(400, "The first message must be the user's.");
  if (messages.some(({ role }, index) => role === messages[index - 1]?.role)) return HTTP_ERROR_RESPONSES["host-error"];
  if (messages.some((message) => message.reasoning || message.reasoning_details))
    return createErrorResponse(400, "Invalid `signature` in `thinking` block");
  const hasImage = messages.some((message) => getContentParts(message).some(({ type }) => type === "image_url"));
  if (hasImage && !model.architecture.input_modalities.includes("image")) return HTTP_ERROR_RESPONSES["image-input"];
  if (body.modalities?.includes("image") && !model.architecture.output_modalities.includes("image"))
    return createErrorResponse(404, "No endpoints found that support the requested output modalities: image, text");
  if (body.tools?.length > 0 && !model.supported_parameters.includes("tools"))
    return createErrorResponse(404, "No endpoints found that support tool use.");
  if (body.temperature > 2) return createErrorResponse(400, "Expected temperature to be at most 2");

  const requiredTokens = countPromptTokens(body, model) + maxTokens;
  if (requiredTokens > model.context_length) {
    return createErrorResponse(
      400,
      `This endpoint's maximum context length is ${model.context_length} tokens, and about ${requiredTokens} were requested.`,
    );
  }
  const affordableTokens = Math.floor(balanceUsd / Number(model.pricing.completion));
  if (affordableTokens >= 0 && affordableTokens < maxTokens)
    return createErrorResponse(
      402,
      `You requested up to ${maxTokens} tokens, but can only afford ${affordableTokens}.`,
    );
  return undefined;
}
