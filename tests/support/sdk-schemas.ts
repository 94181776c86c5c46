// Validates JSON against the zod schemas of OpenRouter's SDK. The schemas rename keys and silently drop unknown keys,
// so a value is valid only if it parses and none of its fields is dropped.
import { startCountingUnrecognized } from "@openrouter/sdk/types/unrecognized.js";

/** Fields that real responses have and the SDK's schemas omit. */
const UNDOCUMENTED_FIELDS = [
  /^ChatStreamChunk\.provider$/,
  /^ChatStreamChunk\.choices\.\d+\.native_finish_reason$/,
  /^ChatStreamChunk\.choices\.\d+\.delta\.(annotations|images)$/,
];

/**
 * The SDK accepts any string for an open enum in a request, so these are checked separately. Each row is `[field
 * pattern, model file, enum name]`.
 */
const REQUEST_ENUMS = [
  [/^ChatRequest\.reasoning\.effort$/, "chatrequest", "ChatRequestEffort"],
  [/^ChatRequest\.modalities\.\d+$/, "chatrequest", "ChatRequestModality"],
  [/^\w+\.provider\.data_collection$/, "providerpreferences", "DataCollection"],
  [/^\w+\.provider\.sort$/, "providersort", "ProviderSort"],
  [/^\w+\.plugins\.\d+\.pdf\.engine$/, "pdfparserengine", "PDFParserEngineEnum"],
  [/^\w+\.(tools|plugins)\.\d+\.parameters\.engine$/, "websearchengineenum", "WebSearchEngineEnum"],
] as const;

/** Imports a single model file, because the SDK's index imports thousands of files. */
const importModelFile = (fileName: string) => import(`@openrouter/sdk/models/${fileName}.js`);

const isContainer = (value) => typeof value === "object" && value !== null;
const toCamelCase = (key: string) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/**
 * Returns `value` with each key in both its original and camelCase spelling. Outbound schemas take camelCase keys, but
 * free-form records need the original keys.
 */
function addCamelCaseKeys(value) {
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map(addCamelCaseKeys);
  const entries = Object.entries(value).map(([key, child]) => [key, addCamelCaseKeys(child)]);
  return Object.fromEntries([...entries.map(([key, child]) => [toCamelCase(key), child]), ...entries]);
}

/** Yields a violation for each field of `wireValue` that is missing from `parsedValue`. */
function* findDroppedFields(wireValue, parsedValue, path: string, isInbound: boolean) {
  if (!isContainer(wireValue)) return;
  if (parsedValue?.isUnknown) return yield `${path}: matches no variant of type ${JSON.stringify(wireValue.type)}`;
  for (const [key, child] of Object.entries(wireValue)) {
    const childPath = `${path}.${key}`;
    const parsedKey = [key, ...(isInbound ? [toCamelCase(key)] : [])].find((name) => name in Object(parsedValue));
    if (parsedKey !== undefined) yield* findDroppedFields(child, parsedValue[parsedKey], childPath, isInbound);
    else if (!UNDOCUMENTED_FIELDS.some((pattern) => pattern.test(childPath))) yield `${childPath}: unknown field`;
  }
}

function* listStrings(value, path: string) {
  if (typeof value === "string") yield [path, value];
  if (isContainer(value)) for (const [key, child] of Object.entries(value)) yield* listStrings(child, `${path}.${key}`);
}

const formatIssues = (name: string, { issues }) =>
  issues.map(({ path, message }) => `${[name, ...path].join(".")}: ${message}`);

/** Returns the violations of the request `body` against the SDK's model `name`. */
export async function validateRequest(name: string, body): Promise<string[]> {
  const schema = (await importModelFile(name.toLowerCase()))[`${name}$outboundSchema`];
  const { data, error } = schema.safeParse(addCamelCaseKeys(body));
  if (error) return formatIssues(name, error);
  const violations = [...findDroppedFields(body, data, name, false)];
  for (const [path, value] of listStrings(body, name)) {
    const [, fileName, enumName] = REQUEST_ENUMS.find(([pattern]) => pattern.test(path)) ?? [];
    if (fileName && !Object.values((await importModelFile(fileName))[enumName]).includes(value))
      violations.push(`${path}: unknown value ${JSON.stringify(value)}`);
  }
  return violations;
}

/** Returns the violations of `payloads`, each a response body or a stream event, against the SDK's model `name`. */
export async function validateResponses(name: string, payloads, fileName = name.toLowerCase()): Promise<string[]> {
  if (payloads.length === 0) return [];
  const schema = (await importModelFile(fileName))[`${name}$inboundSchema`];
  return payloads.flatMap((payload) => {
    const unknownEnumCounter = startCountingUnrecognized();
    const { data, error } = schema.safeParse(payload);
    const hasUnknownEnumValue = unknownEnumCounter.end() > 0;
    if (error) return formatIssues(name, error);
    return [
      ...findDroppedFields(payload, data, name, true),
      ...(hasUnknownEnumValue ? [`${name}: unknown enum value`] : []),
    ];
  });
}
