import { join } from "node:path";
import type { Lab } from "../../proof/lab.ts";
import { groupBy } from "../../records/collections.ts";
import { parseJsonLines } from "../../records/json.ts";
import type { Invocation, Runner } from "../../runners/runner.ts";
import type { Suite } from "../../runners/suites.ts";
import type { Session } from "../../survey/examples/example.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import { type Dialect, Observation } from "./dialect.ts";

const DEADLINE_MS = 300_000;
/** A second look is taken elsewhere in the world, so that a result which depends on the place gives itself away. */
const ELSEWHERE = { TZ: "Pacific/Chatham", PYTHONHASHSEED: "2" };
const HERE = { TZ: "UTC", PYTHONHASHSEED: "1" };

/** The base tree with new files. */
export async function withFiles({ snapshots, base }: Lab, files: Record<string, string>): Promise<Tree> {
  const entries = Object.entries(files).map(([path, text]) =>
    snapshots.rewrite({ path, mode: "100644", blob: "" }, text),
  );
  return snapshots.withEntries(base, await Promise.all(entries));
}

/** Runs each batch of sessions in a process of its own. A statement that was never reached has no observation. */
export async function observe(
  lab: Lab,
  { runner, dir }: Suite,
  dialect: Dialect,
  batches: Session[][],
  isSecondLook: boolean,
): Promise<Map<Session, Observation[]>> {
  if (batches.length === 0) return new Map();
  const numbers = new Map(batches.flat().map((session, number) => [session, number]));
  const jobs = batches.map((batch, at) => [
    `job-${at}.json`,
    JSON.stringify(batch.map((session) => ({ number: numbers.get(session), ...dialect.job(session) }))),
  ]);
  const reported: string[] = [];
  // As a runner, the examples get what tests get: the sandbox, installed packages and a fresh build.
  const driver: Runner = {
    ...runner,
    scripts: { ...dialect.scripts, ...Object.fromEntries(jobs) },
    plan: dialect.prepare((context) =>
      batches.map((_, at): Invocation => {
        const { argv, env } = dialect.command(context);
        return {
          argv: [...argv, join(context.scratch, `job-${at}.json`), join(context.scratch, `seen-${at}.jsonl`)],
          env: { ...env, ...(isSecondLook ? ELSEWHERE : HERE) },
          read(_output, reports) {
            reported.push(reports.read(`seen-${at}.jsonl`) ?? "");
            return [];
          },
        };
      }),
    ),
  };
  const tree = await withFiles(lab, dialect.files);
  const observations = await lab.withBench(async (bench) => {
    await bench.run(tree, [{ suite: { runner: driver, dir } }], DEADLINE_MS);
    const clean = (text?: string): string | undefined => text && lab.confined.clean(bench.workspace, text);
    return parseJsonLines(reported.join("\n"), Observation).map((seen) => ({
      ...seen,
      error: clean(seen.error),
      shown: clean(seen.shown),
    }));
  });
  const bySession = groupBy(observations, ({ session }) => session);
  return new Map(
    [...numbers].map(([session, number]) => {
      const byStatement: Observation[] = [];
      for (const seen of bySession.get(number) ?? []) byStatement[seen.statement] = seen;
      return [session, byStatement];
    }),
  );
}
