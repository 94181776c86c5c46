import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { AGENT_TOKEN_PREFIX } from "@/protocol/agents";
import type { Span } from "@/protocol/json-tokens";
import { getPrivatePart } from "../gateway/secret-mask";

export interface CredentialSpan extends Span {
  /** The credential type displayed in X-ray, such as "github" or "private key". */
  kind: string;
}

const RULE_ID_PREFIX = "@secretlint/secretlint-rule-";
const SECRETLINT_CONFIG = {
  // A "secretlint-disable" comment in a file that an agent reads must not turn masking off.
  rules: rules
    .filter(({ meta }) => meta.id !== `${RULE_ID_PREFIX}filter-comments`)
    .map((rule) => ({ id: rule.meta.id, rule })),
};

const PEM_LABEL = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const COMPLETE_PEM_BODY = `(?:(?!-----BEGIN)[^\\0]){0,16000}?-----END${PEM_LABEL}`;
const TRUNCATED_PEM_BODY = `(?:[^\\0]{0,100}?[A-Za-z0-9+/=]{30,100}){1,300}`;

/** Formats that secretlint's preset does not match. */
const EXTRA_PATTERNS = Object.entries({
  // The preset misses Ed25519, encrypted and truncated keys, and any key that a read tool prints with line numbers.
  "private key": new RegExp(
    `-----BEGIN${PEM_LABEL}(?=[^\\0]{0,200}?[A-Za-z0-9+/]{40})(?:${COMPLETE_PEM_BODY}|${TRUNCATED_PEM_BODY})`,
    "g",
  ),
  "agent token": new RegExp(`(?<=${AGENT_TOKEN_PREFIX})[\\w-]{43}`, "g"),
  openrouter: /(?<=sk-or-v1-)[0-9a-f]{64}/g,
  google: /\bAIza[\w-]{35}(?![\w-])/g,
  xai: /\bxai-[A-Za-z0-9]{80}\b/g,
  jwt: /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,20000}\.[\w-]{20,2000}/g,
});

/** Replaces escapes with whitespace of the same length, since JSON nested in a string hides word boundaries. */
const replaceEscapesWithWhitespace = (text: string) =>
  text.replace(/\\{1,8}[nrt"]/g, (escape) => (escape.endsWith('"') ? '"' : "\n").padStart(escape.length));

async function findWithSecretlint(content: string): Promise<CredentialSpan[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "recording.txt", contentType: "text" },
    options: { config: SECRETLINT_CONFIG, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, range: [start, end], data }) => {
    const kind = ruleId.replace(RULE_ID_PREFIX, "").replace("privatekey", "private key").replaceAll("-", " ");
    // The AWS and npm rules report the secret's length at the index of the variable's name, so locate the value itself.
    const secret = Object.values(data ?? {}).find((value) => typeof value === "string" && value.length === end - start);
    const offset = typeof secret === "string" ? Math.max(0, content.indexOf(secret, start) - start) : 0;
    return { kind, start: start + offset, end: end + offset };
  });
}

function findApiKey(text: string, apiKey: string): CredentialSpan[] {
  const privatePart = getPrivatePart(apiKey);
  if (!privatePart) return [];
  return Array.from(text.matchAll(new RegExp(RegExp.escape(privatePart), "g")), ({ index }) => ({
    kind: "openrouter",
    start: index,
    end: index + privatePart.length,
  }));
}

/**
 * Returns the credential spans in `text`, which may overlap. Resolves without I/O, so that worker calls still complete
 * in FIFO order.
 */
export async function findCredentials(text: string, apiKey: string): Promise<CredentialSpan[]> {
  const content = replaceEscapesWithWhitespace(text);
  const extraSpans = EXTRA_PATTERNS.flatMap(([kind, pattern]) =>
    Array.from(content.matchAll(pattern), (match) => ({
      kind,
      start: match.index,
      end: match.index + match[0].length,
    })),
  );
  return [...(await findWithSecretlint(content)), ...extraSpans, ...findApiKey(text, apiKey)];
}
