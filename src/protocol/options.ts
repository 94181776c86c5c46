import type { ConversationOptions, ModelOptions } from "./context";

/** A partial update of `ConversationOptions`: null removes a key, and an absent key keeps its value. */
export type OptionChanges = { [Key in keyof ConversationOptions]?: ConversationOptions[Key] | null };

export function applyOptionChanges(options: ConversationOptions, changes: OptionChanges = {}): ConversationOptions {
  return Object.fromEntries(Object.entries({ ...options, ...changes }).filter(([, value]) => value !== null));
}

/** Returns the changes that transform `previousOptions` into `nextOptions`. */
export function diffOptions(previousOptions: ConversationOptions, nextOptions: ConversationOptions): OptionChanges {
  const previousValues = new Map(Object.entries(previousOptions));
  const nextValues = new Map(Object.entries(nextOptions));
  const changedKeys = [...previousValues.keys(), ...nextValues.keys()].filter(
    (key) => JSON.stringify(previousValues.get(key)) !== JSON.stringify(nextValues.get(key)),
  );
  return Object.fromEntries(changedKeys.map((key) => [key, nextValues.get(key) ?? null]));
}

export function pickModelOptions({ instructions, effort, temperature, maxTokens }: ModelOptions): ModelOptions {
  return { instructions, effort, temperature, maxTokens };
}

/**
 * Returns true if a preset is loaded. Also checks `ownOptions` and `ownInstructions`, because options stored by version
 * 0.1.0 can lack `preset`.
 */
export const hasLoadedPreset = ({ preset, ownOptions, ownInstructions }: ConversationOptions) =>
  (preset ?? ownOptions ?? ownInstructions) !== undefined;

function getOptionsBeforePreset(options: ConversationOptions): ModelOptions {
  if (!hasLoadedPreset(options)) return pickModelOptions(options);
  return options.ownOptions ?? { instructions: options.ownInstructions };
}

export function applyPreset(
  options: ConversationOptions,
  preset: { name: string; options: ModelOptions },
): ConversationOptions {
  return {
    ...pickModelOptions(preset.options),
    webSearch: options.webSearch,
    preset: preset.name,
    ownOptions: getOptionsBeforePreset(options),
  };
}

export function removePreset(options: ConversationOptions): ConversationOptions {
  return { ...getOptionsBeforePreset(options), webSearch: options.webSearch };
}

/** A request's update of a conversation's options: `options` replaces them, then `optionChanges` is applied. */
export interface OptionsUpdate {
  options?: ConversationOptions;
  optionChanges?: OptionChanges;
}

export function resolveOptions(storedOptions: ConversationOptions, update: OptionsUpdate): ConversationOptions {
  return applyOptionChanges(update.options ?? storedOptions, update.optionChanges);
}
