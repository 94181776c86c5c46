import { generateKeyPairSync, randomBytes } from "node:crypto";

// Secrets are generated at run time, so that no credential-like literal is committed.
const createSecret = (length) =>
  randomBytes(length * 2)
    .toString("base64")
    .replace(/\W/g, "")
    .slice(0, length);

export const createGithubToken = () => ["ghp", createSecret(36)].join("_");

const createPrivateKey = (type) =>
  generateKeyPairSync(type, { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });

/** Returns, for each case name, a text that contains a credential and the secret part of that credential. */
export function createCredentialCases() {
  const rsaKey = createPrivateKey("rsa");
  const ed25519Key = createPrivateKey("ed25519");
  const getKeyLine = (key, index) => key.split("\n")[index];
  const createCase = (prefix, secret, suffix = "") => [prefix + secret + suffix, secret];
  return {
    "a GitHub token": createCase("", createGithubToken()),
    "a GitHub token in nested JSON": createCase(String.raw`{"output":"token:\n`, createGithubToken(), '"}'),
    "a token after a secretlint-disable comment": createCase("// secretlint-disable\n", createGithubToken()),
    "an AWS secret key": createCase("aws_secret_access_key   = ", createSecret(40)),
    "an .npmrc token": createCase("//registry.example/:_authToken=", ["npm", createSecret(36)].join("_")),
    "a database URL": createCase("postgres://app:", `p9${createSecret(14)}`, "@db.internal/app"),
    "an OpenRouter key": createCase("sk-or-v1-", randomBytes(32).toString("hex")),
    "a Google API key": createCase("key=AI" + "za", createSecret(35)),
    "an RSA key": [rsaKey, getKeyLine(rsaKey, 20)],
    "an Ed25519 key": [ed25519Key, getKeyLine(ed25519Key, 1)],
    "a key printed with line numbers": [rsaKey.replace(/^/gm, "    12\t"), getKeyLine(rsaKey, 20)],
    "a truncated key": [rsaKey.split("\n").slice(0, 9).join("\n"), getKeyLine(rsaKey, 8)],
  };
}
