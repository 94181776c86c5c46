// Deterministic workloads. Any change to the generated text makes earlier results, including those of other apps,
// incomparable.
export const ANSWER_END = "ENDOFANSWER";
export const CONVERSATION_END = "ENDOFCONVERSATION";

const NOUNS =
  "cache queue buffer index cursor request worker socket journal replica budget window record snapshot scheduler batch client ledger".split(
    " ",
  );
const VERBS = "holds drains replays bounds merges retries delays protects splits confirms rebuilds tracks".split(" ");
const ADJECTIVES = "stale bounded durable pending shared oldest partial idle ordered local expensive small".split(" ");
const SENTENCE_ENDINGS = [
  "before the next write arrives",
  "when the network drops",
  "without blocking the reader",
  "so that nothing is counted twice",
  "until the deadline passes",
  "as long as memory allows",
  "after a restart",
  "in the common case",
];

function createTextGenerator(seed) {
  let state = seed >>> 0;
  const getRandomInteger = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pickItem = (items) => items[getRandomInteger(items.length)];
  const capitalize = (text) => text[0].toUpperCase() + text.slice(1);
  const createArray = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));
  const pickNoun = () => pickItem(NOUNS);
  const createPlainSentence = () =>
    `The ${pickItem(ADJECTIVES)} ${pickNoun()} ${pickItem(VERBS)} each ${pickNoun()} ${pickItem(SENTENCE_ENDINGS)}.`;
  const createSentence = () => {
    const objectPhrase = pickItem([
      pickNoun(),
      pickNoun(),
      pickNoun(),
      `**${pickItem(ADJECTIVES)} ${pickNoun()}**`,
      `*${pickNoun()}*`,
      `\`${pickNoun()}.size\``,
    ]);
    return `${pickItem(["The", "A single", "Every", "That"])} ${pickItem(ADJECTIVES)} ${pickNoun()} ${pickItem(VERBS)} the ${objectPhrase} ${pickItem(SENTENCE_ENDINGS)}.`;
  };
  const createParagraph = () => createArray(3 + getRandomInteger(3), createSentence).join(" ");
  const createHeading = () => `## ${capitalize(pickItem(ADJECTIVES))} ${pickNoun()} and the ${pickNoun()}`;
  const createBulletList = () =>
    createArray(
      4,
      (index) =>
        `- **${capitalize(pickNoun())}**: ${createSentence()}${index === 1 ? `\n  - ${createPlainSentence()}\n  - ${createPlainSentence()}` : ""}`,
    ).join("\n");
  const createNumberedList = () => createArray(5, (index) => `${index + 1}. ${createSentence()}`).join("\n");
  const createTable = () =>
    [
      "| Part | Policy | Median ms | Worst ms | Note |",
      "| --- | --- | ---: | ---: | --- |",
      ...createArray(
        8,
        () =>
          `| \`${pickNoun()}\` | ${pickItem(ADJECTIVES)} | ${1 + getRandomInteger(90)} | ${100 + getRandomInteger(900)} | ${pickItem(SENTENCE_ENDINGS)} |`,
      ),
    ].join("\n");
  const createFormula = () => {
    const constant = 2 + getRandomInteger(97);
    return `With arrival rate $\\lambda_{${constant}}$ and service rate $\\mu$, the load is $\\rho = \\lambda / \\mu$, so:\n\n$$\n${pickItem(
      [
        `W = \\frac{\\rho}{\\mu (1 - \\rho)} + \\sum_{i=1}^{${constant}} \\frac{x_i^2}{n}`,
        `P(T > t) = \\int_t^{\\infty} \\mu e^{-\\mu x} \\, dx \\le \\sqrt{\\frac{${constant}}{n}}`,
      ],
    )}\n$$`;
  };
  const codeTemplates = {
    typescript: (firstNoun, secondNoun, index) => [
      `// ${capitalize(pickItem(VERBS))} the ${firstNoun} ${pickItem(SENTENCE_ENDINGS)}`,
      `export async function ${firstNoun}${capitalize(secondNoun)}${index}(ids: string[]) {`,
      `  const seen = new Map<string, number>();`,
      `  for (const id of ids) {`,
      `    const ${firstNoun} = await load("${secondNoun}", id);`,
      `    if (${firstNoun}.size > ${getRandomInteger(900)}) continue;`,
      `    seen.set(id, ${firstNoun}.size * ${2 + getRandomInteger(9)});`,
      `  }`,
      `  return [...seen.values()];`,
      `}`,
    ],
    python: (firstNoun, secondNoun, index) => [
      `def ${firstNoun}_${secondNoun}_${index}(items, limit=${getRandomInteger(900)}):`,
      `    """${createPlainSentence()}"""`,
      `    total = 0`,
      `    for item in sorted(items, key=len):`,
      `        if len(item) > limit:`,
      `            raise ValueError(f"bad {item!r}")`,
      `        total += len(item) * ${2 + getRandomInteger(9)}`,
      `    return {"${firstNoun}": total}`,
      ``,
      `print(${firstNoun}_${secondNoun}_${index}(["a", "b"]))`,
    ],
    sql: (firstNoun, secondNoun, index) => [
      `-- ${createPlainSentence()}`,
      `SELECT a.id, COUNT(*) AS total_${index}`,
      `FROM ${firstNoun}_log AS a`,
      `JOIN ${secondNoun}_log AS b ON b.owner = a.id`,
      `WHERE a.state = '${pickItem(ADJECTIVES)}'`,
      `  AND b.size > ${getRandomInteger(900)}`,
      `GROUP BY a.id`,
      `HAVING COUNT(*) > 1`,
      `ORDER BY total_${index} DESC`,
      `LIMIT ${1 + getRandomInteger(50)};`,
    ],
    bash: (firstNoun, secondNoun, index) => [
      `# ${createPlainSentence()}`,
      `check_${firstNoun}_${index}() {`,
      `  local count=0`,
      `  for file in ./${secondNoun}/*.log; do`,
      `    if grep -q "${pickItem(ADJECTIVES)}" "$file"; then`,
      `      count=$((count + 1))`,
      `    fi`,
      `  done`,
      `  echo "${firstNoun}: $count"`,
      `}`,
    ],
  };
  const createCodeBlock = (language, lineCount) =>
    `\`\`\`${language}\n${createArray(lineCount / 10, (index) => codeTemplates[language](pickNoun(), pickNoun(), index).join("\n")).join("\n")}\n\`\`\``;
  return {
    randomInt: getRandomInteger,
    pickItem,
    createPlainSentence,
    createSentence,
    createParagraph,
    createHeading,
    createBulletList,
    createNumberedList,
    createTable,
    createFormula,
    createCodeBlock,
    languages: Object.keys(codeTemplates),
  };
}

// Returns exactly `length` characters of Markdown: prose, lists, four 30-line code blocks, a table and three formulas.
function createMixedMarkdown(seed, length, closingText) {
  const generator = createTextGenerator(seed);
  const blocks = generator.languages.flatMap((language, index) => [
    generator.createHeading(),
    generator.createParagraph(),
    generator.createParagraph(),
    index % 2 ? generator.createNumberedList() : generator.createBulletList(),
    generator.createParagraph(),
    generator.createCodeBlock(language, 30),
    generator.createParagraph(),
    index === 1 ? generator.createTable() : generator.createFormula(),
    `> ${generator.createSentence()}`,
    generator.createParagraph(),
  ]);
  let text = blocks.join("\n\n");
  const maxBodyLength = length - closingText.length;
  if (text.length > maxBodyLength)
    throw new Error(`The chapter has ${text.length} characters; the maximum is ${maxBodyLength}.`);
  while (maxBodyLength - text.length > 600) text += `\n\n${generator.createParagraph()}`;
  text += "\n\n";
  while (text.length < maxBodyLength) text += `${generator.createPlainSentence()} `;
  return `${text.slice(0, maxBodyLength - 1)}.${closingText}`;
}

const createMixedAnswer = (chapterCount) =>
  Array.from({ length: chapterCount }, (_, index) =>
    createMixedMarkdown(101 + index, 20_000, index === chapterCount - 1 ? `\n\n${ANSWER_END}` : "\n\n"),
  ).join("");

function createRepeatedAnswer(count, prefix, createLine, separator = "\n") {
  const generator = createTextGenerator(count);
  return `${prefix}${Array.from({ length: count }, (_, index) => createLine(generator, index)).join(separator)}\n\n${ANSWER_END}`;
}

export const ANSWER_WORKLOADS = {
  table: (rowCount) =>
    createRepeatedAnswer(
      rowCount,
      "| # | Note | Worst ms |\n| --- | --- | ---: |\n",
      (generator, index) => `| ${index} | ${generator.pickItem(SENTENCE_ENDINGS)} | ${generator.randomInt(900)} |`,
    ),
  list: (itemCount) =>
    createRepeatedAnswer(
      itemCount,
      "",
      (generator) => `- ${generator.pickItem(ADJECTIVES)} **${generator.pickItem(NOUNS)}**`,
    ),
  paragraph: (characterCount) =>
    createRepeatedAnswer(Math.round(characterCount / 70), "", (generator) => generator.createSentence(), " "),
  short: () => `${createTextGenerator(5).createParagraph()}\n\n${ANSWER_END}`,
  answer20k: () => createMixedAnswer(1),
  answer80k: () => createMixedAnswer(4),
  code600: () =>
    `Here is the whole file.\n\n${createTextGenerator(7).createCodeBlock("typescript", 600)}\n\n${ANSWER_END}`,
};

/**
 * Returns a conversation of `count` alternating user and assistant messages. The last message ends with
 * `CONVERSATION_END`.
 */
export function createConversationWorkload(count = 2000) {
  const generator = createTextGenerator(2000);
  const startedAt = Date.UTC(2026, 0, 1);
  const messages = Array.from({ length: count }, (_, index) => {
    const turnIndex = Math.floor(index / 2);
    const message = { role: index % 2 ? "assistant" : "user", createdAt: startedAt + index * 60_000 };
    if (message.role === "user")
      return { ...message, content: `Question ${turnIndex + 1}: ${generator.createPlainSentence()} Why?` };
    const blocks = [generator.createParagraph()];
    if (turnIndex % 3 === 0) blocks.push(generator.createBulletList());
    if (turnIndex % 5 === 0) blocks.push(generator.createCodeBlock(generator.pickItem(generator.languages), 20));
    if (turnIndex % 20 === 7) blocks.push(generator.createTable());
    if (turnIndex % 10 === 3) blocks.push(generator.createFormula());
    blocks.push(generator.createParagraph());
    return { ...message, content: blocks.join("\n\n") };
  });
  messages.at(-1).content += `\n\n${CONVERSATION_END}`;
  return { title: `Long conversation (${count})`, messages };
}
