import SQLite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { buildDeniedSql, buildPermittedSql } from "@/lib/conversations/policy-sql";
import { isPermitted } from "@/protocol/conversation-policy";

const OPERATIONS = [
  "list",
  "index",
  "record",
  "title",
  "fork",
  "export",
  "backUp",
  "cache",
  "quoteInNotification",
  "retain",
];

test.each(OPERATIONS)("%s is denied only on a temporary conversation", (operation) => {
  expect(isPermitted(operation, { temporary: true })).toBe(false);
  expect(isPermitted(operation, { temporary: false })).toBe(true);
  expect(isPermitted(operation, {})).toBe(true);
  expect(isPermitted(operation, undefined)).toBe(true);
});

test.each(OPERATIONS)("the SQL conditions for %s select the same rows as the policy", (operation) => {
  const client = new SQLite(":memory:");
  onTestFinished(() => client.close());
  client.exec(
    `create table conversations (id, "temporary"); insert into conversations values ('regular', 0), ('temporary', 1)`,
  );
  const selectIds = (condition) => client.prepare(`select id from conversations where ${condition}`).pluck().all();

  expect(selectIds(buildPermittedSql(operation))).toEqual(["regular"]);
  expect(selectIds(buildDeniedSql(operation))).toEqual(["temporary"]);
});
