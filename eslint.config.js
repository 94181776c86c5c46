import next from "eslint-config-next";
import typescript from "typescript-eslint";
import { createImportZones } from "./eslint.layers.js";

const SOURCE_FILES = ["app/**/*.{ts,tsx}", "src/**/*.{ts,tsx}"];
const SERVER_FILES = ["app/**/*.ts", "src/{lib,cli,protocol}/**/*.ts"];

const MUTATION_SELECTOR =
  ":matches(AssignmentExpression, UpdateExpression, CallExpression[callee.property.name=/^(add|set|delete|push|pop|shift|unshift|splice)$/])";
const CONDITION_SELECTOR =
  ":matches(IfStatement, ConditionalExpression, WhileStatement, DoWhileStatement, ForStatement) > .test";
const PREDICATE_SELECTOR =
  "CallExpression[callee.property.name=/^(filter|find|findLast|findIndex|findLastIndex|some|every)$/] > ArrowFunctionExpression";

const RESTRICTED_SYNTAX = [
  { selector: "SequenceExpression", message: "Use separate statements instead of a comma expression." },
  {
    selector: `${CONDITION_SELECTOR}${MUTATION_SELECTOR}, ${CONDITION_SELECTOR} ${MUTATION_SELECTOR}, ${PREDICATE_SELECTOR} ${MUTATION_SELECTOR}, LogicalExpression > ${MUTATION_SELECTOR}`,
    message: "Move the mutation out of the condition, into a separate statement.",
  },
  { selector: "TSImportType", message: "Use `import type`, so that the layer rules apply to the import." },
];

export default typescript.config(
  {
    ignores: [
      ".next",
      ".builds",
      "dist",
      "test-results",
      "next-env.d.ts",
      "**/node_modules",
      "tests/bench/streamdown/dist",
    ],
  },
  next,
  typescript.configs.recommended,
  {
    rules: {
      "@typescript-eslint/no-unused-vars": [
        "error",
        { ignoreRestSiblings: true, argsIgnorePattern: "^_", varsIgnorePattern: "^_" },
      ],
      "no-restricted-syntax": ["error", ...RESTRICTED_SYNTAX],
      "import/no-anonymous-default-export": "off",
      // The image optimizer is disabled and the app has its own router; see docs/architecture.md.
      "@next/next/no-img-element": "off",
      "@next/next/no-html-link-for-pages": "off",
      // This rule concerns the React Compiler, which is not in use.
      "react-hooks/incompatible-library": "off",
    },
  },
  {
    files: SOURCE_FILES,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/consistent-type-assertions": ["error", { assertionStyle: "never" }],
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "import/no-cycle": ["error", { ignoreExternal: true, allowUnsafeDynamicCyclicDependency: true }],
      "import/no-restricted-paths": ["error", { zones: createImportZones() }],
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            { group: ["**/openrouter/*"], message: "Only src/lib/openrouter may depend on OpenRouter's wire format." },
          ],
        },
      ],
    },
  },
  // `npm audit --omit=dev` covers only `dependencies`, so the server may not run a package from `devDependencies`.
  {
    files: SERVER_FILES,
    rules: { "import/no-extraneous-dependencies": ["error", { devDependencies: false }] },
  },
  // Playwright's fixtures call a function named `use`.
  {
    files: ["tests/**"],
    rules: {
      "react-hooks/rules-of-hooks": "off",
      "@typescript-eslint/no-unused-expressions": "off",
      "no-restricted-syntax": [
        "error",
        ...RESTRICTED_SYNTAX,
        {
          selector: "ExpressionStatement > CallExpression[callee.object.name=fc][callee.property.name=assert]",
          message: "Await fc.assert(), or the test ends before the property is checked.",
        },
      ],
    },
  },
);
