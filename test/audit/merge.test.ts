import { expect, test } from "vitest";
import { mergeDuplicates } from "../../src/audit/prove/merge.ts";

const reportOf = (fingerprint) => ({
  candidate: {
    ...{ fingerprint, title: "The total is wrong", actual: "", reproduction: "", severity: "LOW" },
    ...{ location: { path: "cart.js", line: 1 }, intent: null },
  },
  claim: { test: fingerprint, fix: "", symptom: "failure" },
  trial: { outcome: "red-then-green", revised_tests: [], tests: [], executions: [] },
  suite: { outcome: "kept" },
  duplicates: [],
});

test.each([
  [["b"], ["b"]],
  [
    ["a", "b"],
    ["a", "b"],
  ],
])("of two reports that cure each other, where %j have ids, %j stay", async (earlier, staying) => {
  const audit = {
    run: { snapshot: {}, earlier: earlier.map((fingerprint) => ({ bug: { fingerprint } })) },
    engine: { step: async ({ key, work }) => (key.kind === "cures" ? [true] : work()) },
  };
  const merged = await mergeDuplicates(audit, {}, ["a", "b"].map(reportOf), new Set());
  expect(merged.map(({ candidate }) => candidate.fingerprint).sort()).toEqual(staying);
});
