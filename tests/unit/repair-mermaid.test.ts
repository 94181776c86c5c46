import { expect, test } from "vitest";
import { addContrastingTextColors, quoteFlowchartLabels } from "@/features/markdown/previews/repair-mermaid";

test.for([
  ['A[Oven (gas)] --> B[Press "Start"]', 'A["Oven (gas)"] --> B["Press #quot;Start#quot;"]'],
  ["A{f(x) > 0?} -->|yes (a)| B(g(x)) & C[a[0]];", 'A{"f(x) > 0?"} -->|"yes (a)"| B("g(x)") & C["a[0]"];'],
  [
    'A([Go (1)]):::hot --- B[(DB (main))] ==> C["Done (ok)"]',
    'A(["Go (1)"]):::hot --- B[("DB (main)")] ==> C["Done (ok)"]',
  ],
  ['A["Say "hi" now"] -- retry(3) --> B((Stop))', 'A["Say #quot;hi#quot; now"] -- retry(3) --> B(("Stop"))'],
  ["subgraph Kitchen (main)", 'subgraph "Kitchen (main)"'],
  ["subgraph k [Kitchen (main)]", 'subgraph k ["Kitchen (main)"]'],
  ["style A fill:rgb(1,2,3)", "style A fill:rgb(1,2,3)"],
])("quotes the labels of %s", ([statement, expected]) => {
  expect(quoteFlowchartLabels(`flowchart TD\n${statement}`)).toBe(`flowchart TD\n${expected}`);
});

test("a fill color gets a contrasting text color, unless its style sets a text color", () => {
  expect(
    addContrastingTextColors("style A fill:#f9f,stroke:#333\nclassDef b fill:#102030\nstyle C fill:#fff,color:red"),
  ).toBe("style A fill:#f9f,color:#000,stroke:#333\nclassDef b fill:#102030,color:#fff\nstyle C fill:#fff,color:red");
});
