import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { buildSignInUrl, matchRoute, ROUTES } from "@/protocol/routes";

test("the route table has exactly the pages under app/", () => {
  const pagePatterns = globSync("**/page.tsx", { cwd: join(import.meta.dirname, "../../app") }).map((file) =>
    dirname(`/${file}`),
  );
  const routePatterns = Object.values(ROUTES).map(({ pattern }) => pattern);
  expect(routePatterns.toSorted()).toEqual(pagePatterns.toSorted());
});

test("matching a built path returns its pattern and parameters, and no other route matches it", async () => {
  const selectionArbitrary = fc.array(fc.stringMatching(/^[\w-]+$/), { maxLength: 4 });
  await fc.assert(
    fc.property(fc.constantFrom(...Object.values(ROUTES)), fc.uuid(), selectionArbitrary, (route, id, selection) => {
      const [buildArguments, parameters] = route.pattern.includes("[id]")
        ? [[id], { id }]
        : route.pattern.includes("[[...selection]]")
          ? [selection, { selection }]
          : [[], {}];
      const path = route.build(...buildArguments);
      expect(matchRoute(path)).toEqual({ pattern: route.pattern, ...parameters });
      expect(Object.values(ROUTES).filter(({ match }) => match(path))).toEqual([route]);
    }),
  );
});

test.each([
  ["/c/ABC", { pattern: "/c/[id]", id: "abc" }],
  ["/c/a%20b", { pattern: "/c/[id]", id: "a%20b" }],
  ["/c/abc/", undefined],
  ["/c/", undefined],
  ["/p/ABC/files", { pattern: "/p/[id]", id: "ABC/files" }],
  ["/xray/a/b/c/d/e", { pattern: "/xray/[[...selection]]", selection: ["a", "b", "c", "d"] }],
  ["/xray/a/%2E%2E/", { pattern: "/xray/[[...selection]]", selection: ["a"] }],
  ["/settings/", undefined],
  ["/Usage", undefined],
])("the path %s matches %j", (path, expectedMatch) => {
  expect(matchRoute(path)).toEqual(expectedMatch);
});

test("the sign-in URL includes the return path, unless that is the home page", () => {
  expect(["", "/", "/c/1"].map(buildSignInUrl)).toEqual(["/login", "/login", "/login?next=%2Fc%2F1"]);
});
