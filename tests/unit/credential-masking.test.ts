import { expect, test } from "vitest";
import { CredentialMasker } from "@/lib/recordings/credential-masker";
import { parseResponseEvents, API_FORMATS } from "@/lib/api-formats/api-formats";
import { createCredentialCases, createGithubToken } from "../support/test-credentials";

const maskPart = async (part, source) => {
  const { raw, credentials } = await new CredentialMasker("").maskParts("chat", { [part]: Buffer.from(source) });
  return { source: raw[part].toString(), kinds: credentials[part] };
};
const buildEvent = (delta) => `data: ${JSON.stringify({ id: "gen-1", choices: [{ delta }] })}\n\n`;

test.for(Object.entries(createCredentialCases()))(
  "%s is masked in a request and across the deltas of a response, and the surrounding text is unchanged",
  async ([, [text, secret]]) => {
    const content = `Café\n${text}\nThe end.`;
    const [prefix, suffix] = ['{ "id": 1879012345678901249, "content": "Caf\\u00e9', 'The end." }'];
    const request = await maskPart("request", `${prefix}${JSON.stringify(content).slice(5, -9)}${suffix}`);
    const deltas = content.match(/[^]{1,7}/g).map((fragment) => buildEvent({ content: fragment }));
    const response = await maskPart("response", deltas.join(""));
    const [responseBlock] = API_FORMATS.chat.readResponse(parseResponseEvents(response.source)).blocks;

    expect([request.source.startsWith(prefix), request.source.endsWith(suffix)]).toEqual([true, true]);
    for (const maskedText of [JSON.parse(request.source).content, responseBlock.text]) {
      expect(maskedText).toMatch(/^Café\n[^]*\[redacted\][^]*\nThe end\.$/);
      for (const fragment of [secret.slice(4, 14), secret.slice(-10)]) expect(maskedText).not.toContain(fragment);
    }
    expect([request.kinds.length > 0, response.kinds]).toEqual([true, request.kinds]);
  },
);

test("source code that only names key formats is recorded byte for byte", async () => {
  const code = 'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) strip("-----END PRIVATE KEY-----", "ghp_");';
  const source = JSON.stringify({ content: code }, null, 1);
  expect(await maskPart("request", source)).toEqual({ source, kinds: [] });
});

test("a response is withheld if a credential cannot be masked in place", async () => {
  const token = createGithubToken();
  const interleavedEvents = token
    .match(/.{1,8}/g)
    .flatMap((fragment) => [fragment, " "].map((text, index) => ({ index, function: { arguments: text } })))
    .map((call) => buildEvent({ tool_calls: [call] }));
  for (const response of [interleavedEvents.join(""), `<html>Bad token ${token}</html>`])
    expect(await maskPart("response", response)).toEqual({
      source: expect.stringMatching(/^Not kept/),
      kinds: ["github"],
    });
});
