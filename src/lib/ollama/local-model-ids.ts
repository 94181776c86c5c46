const LOCAL_MODEL_ID_PREFIX = "ollama/";

export const isLocalModelId = (id: string) => id.startsWith(LOCAL_MODEL_ID_PREFIX);
export const toOllamaName = (id: string) => (isLocalModelId(id) ? id.slice(LOCAL_MODEL_ID_PREFIX.length) : id);

/** Converts an Ollama model `name` to a catalog id. Appends ":latest" if `name` has no tag. */
export const toLocalModelId = (name: string) =>
  `${LOCAL_MODEL_ID_PREFIX}${toOllamaName(name)}${name.includes(":") ? "" : ":latest"}`;
