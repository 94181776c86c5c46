import type { ModelDefinition } from "@/protocol/models";
import type { WireModel } from "./schemas";

export function getCapabilities({
  architecture,
  supported_parameters,
  reasoning,
}: WireModel): ModelDefinition["capabilities"] {
  const inputModalities = architecture?.input_modalities ?? ["text"];
  const outputModalities = architecture?.output_modalities ?? ["text"];
  const parameters = supported_parameters ?? [];
  return {
    text: outputModalities.includes("text"),
    vision: inputModalities.includes("image"),
    files: inputModalities.includes("file"),
    imageOutput: outputModalities.includes("image"),
    reasoning: reasoning !== undefined || parameters.includes("reasoning"),
    tools: parameters.includes("tools"),
    structuredOutput: parameters.includes("structured_outputs"),
  };
}

/**
 * Returns true for a model that generates audio or images and lists token prices of 0, because it charges per clip or
 * image.
 */
export function hasNonTokenPricing({ architecture, pricing }: WireModel): boolean {
  const generatesMedia = architecture?.output_modalities?.some((modality) => modality !== "text") ?? false;
  return generatesMedia && pricing?.prompt === 0 && pricing.completion === 0;
}

const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"];

/**
 * Returns the model's reasoning efforts. An absent `supported_efforts` means that no level is selectable, and null
 * means that all are.
 */
export function listEfforts({ reasoning }: WireModel): string[] | undefined {
  if (!reasoning) return undefined;
  const { supported_efforts: supportedEfforts = [], mandatory } = reasoning;
  const effortLevels = EFFORTS.filter((effort) => supportedEfforts?.includes(effort) ?? true);
  if (mandatory) return effortLevels;
  return ["none", ...(effortLevels.length > 0 ? effortLevels : ["on"])];
}
