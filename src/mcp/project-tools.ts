import { resolve } from "node:path";
import { z } from "zod";
import { openContext } from "../app/context.ts";
import { doctor } from "../app/doctor.ts";
import { prove } from "../app/prove.ts";
import { fix } from "../app/results/fix.ts";
import { gate } from "../app/results/gate.ts";
import { recheck } from "../app/results/recheck.ts";
import type { Overrides } from "../app/settings.ts";
import { surveyWithSeeds } from "../app/survey.ts";
import { Symptom } from "../records/receipt.ts";
import { dataResult } from "./result.ts";
import type { AddTool } from "./tool.ts";

const PatchFile = z.string().optional().describe("A patch file, absolute or from the project's folder");

/** The tools that need no model and no open run. */
export function addProjectTools(add: AddTool, overrides: Overrides): void {
  add("survey", {}, async ({ dir }) => dataResult(await surveyWithSeeds(await openContext(dir, overrides))));

  add(
    "prove",
    { test: PatchFile, fix: PatchFile, range: z.string().optional(), symptom: Symptom.default("failure") },
    async ({ dir, range, symptom, ...patches }) => {
      const [test, fix] = [patches.test, patches.fix].map((path) => path && resolve(dir, path));
      return dataResult(await prove(await openContext(dir, overrides), { test, fix, range, symptom }));
    },
  );

  add("gate", { rerun: z.boolean().optional() }, async ({ dir, rerun }) => {
    const result = await gate(await openContext(dir, overrides), { rerun });
    return dataResult({ ...result, checks: faultsFirst(result.checks, "pass") });
  });

  add("recheck", {}, async ({ dir }) => {
    const { recheck: result, notRun } = await recheck(await openContext(dir, overrides));
    return dataResult({ ...result, results: faultsFirst(result.results, "FIXED"), notRun });
  });

  add(
    "fix",
    {
      bugs: z.array(z.string()).default([]),
      branch: z.string().optional(),
      testsOnly: z.boolean().optional(),
    },
    async ({ dir, bugs, branch, testsOnly }) =>
      dataResult(await fix(await openContext(dir, overrides), { ids: bugs, branch, testsOnly })),
  );

  add("doctor", {}, async ({ dir }) => {
    const checks = await doctor(dir, overrides);
    return dataResult({
      ok: checks.every(({ status }) => status !== "problem"),
      checks: faultsFirst(checks, "ok"),
    });
  });
}

/** So that the cap on a list never hides what went wrong behind what went well. */
const faultsFirst = <Item extends { status: string }>(items: Item[], good: Item["status"]): Item[] =>
  items.toSorted((a, b) => Number(a.status === good) - Number(b.status === good));
