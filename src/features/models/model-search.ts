import Fuse from "fuse.js";
import { getShortModelName, type ModelDefinition } from "@/protocol/models";
import { foldSearchText } from "@/protocol/text-normalization";

/** Splits `text` into letter and number tokens, so that "gpt5", "GPT-5" and "gpt 5" are equivalent queries. */
const tokenizeText = (text: string): string[] => foldSearchText(text).match(/\p{L}+|\d+(?:\.\d+)*/gu) ?? [];
const sortLetters = (token: string) => [...token].sort().join("");
const isNumber = (token: string) => /^\d/.test(token);

/**
 * Creates a fuzzy search function over `models`. Fuse tolerates typos but would also match 3.5 to 4.5, so it indexes
 * only the catalog's few hundred non-numeric tokens. Numbers are not fuzzy-matched, and a model must match every query
 * token.
 */
export function createModelSearch(models: ModelDefinition[]): (query: string) => ModelDefinition[] {
  const entries = models.map((model) => {
    const name = tokenizeText(getShortModelName(model));
    const tokens = [
      ...new Set([...tokenizeText(model.name), ...tokenizeText(model.provider ?? ""), ...tokenizeText(model.id)]),
    ];
    return { model, name, tokens, id: foldSearchText(model.id), compactName: tokenizeText(model.name).join("") };
  });
  const listedAtByName = new Map(entries.map(({ model, name }) => [name.join(" "), model.metadata.listedAt ?? 0]));
  /**
   * Returns the listing date of the model whose name is the shortest prefix of `name`, so that a variant such as "Opus
   * 5 Fast" sorts after its base model.
   */
  const getBaseListedAt = (name: string[]) =>
    name.map((_, index) => listedAtByName.get(name.slice(0, index + 1).join(" "))).find((date) => date !== undefined) ??
    0;
  const vocabulary = [...new Set(entries.flatMap(({ tokens }) => tokens))];
  const fuzzyIndex = new Fuse(
    vocabulary.filter((token) => !isNumber(token)),
    { threshold: 0.34, includeScore: true, distance: 4 },
  );

  function computeTokenSimilarities(queryToken: string): Map<string, number> {
    const similarities = new Map<string, number>();
    if (queryToken.length > 3 && !isNumber(queryToken)) {
      for (const { item, score = 0 } of fuzzyIndex.search(queryToken)) similarities.set(item, 0.55 - score / 2);
    }
    const sortedLetters = isNumber(queryToken) ? undefined : sortLetters(queryToken);
    for (const token of vocabulary) {
      // Match anagrams explicitly, because a transposition in a short token exceeds Fuse's threshold.
      if (sortedLetters && token.length === queryToken.length && sortLetters(token) === sortedLetters)
        similarities.set(token, 0.4);
      if (token === queryToken) similarities.set(token, 1);
      // Match a version number entered without its period, as in "sonnet45".
      else if (token.replaceAll(".", "") === queryToken) similarities.set(token, 0.9);
      else if (token.startsWith(queryToken))
        similarities.set(token, token[queryToken.length] === "." || !isNumber(queryToken) ? 0.8 : 0.5);
      else if (
        isNumber(queryToken) ? token.endsWith(`.${queryToken}`) : queryToken.length > 2 && token.includes(queryToken)
      )
        similarities.set(token, 0.6);
    }
    return similarities;
  }

  return (query) => {
    const queryTokens = tokenizeText(query).slice(0, 12);
    if (queryTokens.length === 0) return models;
    const similarityMaps = queryTokens.map(computeTokenSimilarities);
    const [normalizedQuery, compactQuery] = [foldSearchText(query.trim()), queryTokens.join("")];
    const hasVersionNumber = queryTokens.some(isNumber);

    const scoredEntries = entries.flatMap((entry) => {
      if (entry.id === normalizedQuery || normalizedQuery.endsWith(`/${entry.id}`)) return { entry, score: Infinity };
      const tokenScores = similarityMaps.map((similarities) =>
        Math.max(0, ...entry.tokens.map((token) => similarities.get(token) ?? 0)),
      );
      const isSubstringMatch = entry.compactName.includes(compactQuery);
      if (tokenScores.includes(0) && !(isSubstringMatch && compactQuery.length > 4)) return [];
      // Penalize name tokens that the query does not match, so that "GPT-5" ranks above "GPT-5 Mini".
      const isUnmatched = (token: string) => !similarityMaps.some((similarities) => similarities.has(token));
      const unmatchedTokens = entry.name.filter(isUnmatched);
      // A query without a version number matches a model family: an exact name match ranks first, then the newest
      // models.
      const penalty = hasVersionNumber
        ? unmatchedTokens.filter((token) => !/^\d(\.\d+)*$/.test(token)).length
        : Math.min(1, unmatchedTokens.length);
      return {
        entry,
        score: tokenScores.reduce((sum, tokenScore) => sum + tokenScore, isSubstringMatch ? 0.15 : 0) - 0.03 * penalty,
      };
    });
    return scoredEntries
      .map(({ entry, score }) => ({ ...entry, score, listedAt: getBaseListedAt(entry.name) }))
      .sort((a, b) => b.score - a.score || b.listedAt - a.listedAt || a.name.length - b.name.length)
      .map(({ model }) => model);
  };
}
