// Estimates the tokens of a JSON body from its source, because parsing a long history would delay every request.
import { estimateTokens } from "@/protocol/token-estimate";

const BASE64_VALUE = /(?:"(data|file_data|signature|encrypted_content)"\s*:\s*"|;base64,)(?=[\w+/\\=-]{200})/g;
// Members that contain encrypted reasoning, which is billed as the text that it encodes. Other base64 values use the
// higher rate `TOKENS_PER_BASE64_CHARACTER`.
const ENCRYPTED_KEYS = ["signature", "encrypted_content"];
const TOKENS_PER_ENCRYPTED_CHARACTER = 0.25;
const TOKENS_PER_BASE64_CHARACTER = 0.75;
// The token count of a text longer than 16,384 characters is estimated from that many characters, sampled at even
// intervals.
const MAX_SAMPLED_CHARACTERS = 16_384;
const SAMPLE_LENGTH = 64;

/**
 * Estimates the token count of `source`. `mediaCharacterCount` is the number of base64 characters that encode images
 * and documents, which are not billed as text.
 */
export function estimateSourceTokens(source: string, mediaCharacterCount: number): number {
  const sampleInterval = Math.ceil(Math.max(1, source.length / MAX_SAMPLED_CHARACTERS) * SAMPLE_LENGTH);
  let textTokens = 0;
  const addText = (start: number, end: number) => {
    for (let index = start; index < end; index += sampleInterval) {
      const sample = source.slice(index, Math.min(index + SAMPLE_LENGTH, end));
      textTokens += (estimateTokens(sample) / sample.length) * Math.min(sampleInterval, end - index);
    }
  };

  let [textStart, encryptedCount, base64Count] = [0, 0, 0];
  const pattern = new RegExp(BASE64_VALUE);
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const start = pattern.lastIndex;
    const end = Math.max(start, source.indexOf('"', start));
    addText(textStart, start);
    if (ENCRYPTED_KEYS.includes(match[1] ?? "")) encryptedCount += end - start;
    else base64Count += end - start;
    textStart = end;
    pattern.lastIndex = end;
  }
  addText(textStart, source.length);
  return (
    textTokens +
    encryptedCount * TOKENS_PER_ENCRYPTED_CHARACTER +
    Math.max(0, base64Count - mediaCharacterCount) * TOKENS_PER_BASE64_CHARACTER
  );
}
