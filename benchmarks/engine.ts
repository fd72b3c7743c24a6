// Measures overlap, shared prefixes and growth, with a mock model. See docs/benchmarks.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../src/records/markdown.ts";
import { OVERLAP_COLUMNS, overlap } from "./engine/overlap.ts";
import { PREFIX_COLUMNS, promptsIn, requestFor, sharedPrefix } from "./engine/prefix.ts";
import { makeProject, startAudit } from "./engine/project.ts";
import { printCost, SCALING_COLUMNS, scaling } from "./engine/scaling.ts";
import { simulate } from "./engine/simulate.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    "delay-ms": { type: "string", default: "4000" },
    // A real run's folder under quality/logs, whose prompts are measured too.
    logs: { type: "string", multiple: true, default: [] },
    "cost-of": { type: "string" },
  },
});

const TABLES: Record<string, (scratch: string) => Promise<string>> = {
  async overlap(scratch) {
    const rows = [];
    for (const files of [2, 36])
      rows.push(
        await overlap(
          scratch,
          { files, bugs: Math.ceil(files / 6), requirements: 5 * files },
          Number(values["delay-ms"]),
        ),
      );
    return table(OVERLAP_COLUMNS, rows);
  },
  async prefix(scratch) {
    const size = { files: 12, bugs: 72, requirements: 300 };
    const session = await startAudit(makeProject(scratch, size.files), { agent: "manual" });
    const requests = (await simulate(session, size)).orders.map((order) => requestFor(session, order));
    const declared = requests[0]?.declared ?? "";
    const rows = [
      ["generated", ...sharedPrefix(requests)],
      ...values.logs.map((logs) => [
        logs,
        ...sharedPrefix(promptsIn(logs).map((prompt) => ({ declared, prompt }))),
      ]),
    ];
    return table(["Audit", ...PREFIX_COLUMNS], rows);
  },
  scaling: async (scratch) => table(SCALING_COLUMNS, scaling(scratch)),
};

if (values["cost-of"]) await printCost(values["cost-of"]);
else {
  const scratch = mkdtempSync(join(tmpdir(), "proofbook-benchmark-"));
  process.env.PROOFBOOK_CACHE_DIR = join(scratch, "cache");
  try {
    for (const [name, measure] of Object.entries(TABLES))
      if (positionals.length === 0 || positionals.includes(name)) console.log(`${await measure(scratch)}\n`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
