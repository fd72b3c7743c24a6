import { posix } from "node:path";
import { z } from "zod";
import { groupBy } from "../../records/collections.ts";
import type { Package } from "../../runners/package.ts";
import type { RunContext, Runner } from "../../runners/runner.ts";
import type { Session, Statement } from "../../survey/examples/example.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Command } from "../../workspace/sandbox/confined.ts";

/** What running one statement showed. */
export const Observation = z.object({
  session: z.int(),
  statement: z.int(),
  error: z.string().optional(),
  /** What it consulted that differs between runs or machines, such as "the clock". */
  consulted: z.string().optional(),
  /** Its result as a console shows it, and whether that is what the document shows. */
  shown: z.string().optional(),
  matches: z.boolean().optional(),
  /** Present where both results are plain data. */
  values: z.object({ documented: z.unknown(), actual: z.unknown() }).optional(),
  /** How a test can tell: by the value, by its text, or by an error that should be raised. */
  check: z.enum(["value", "text", "raises"]).optional(),
  /** The names that it took from its docstring's module. */
  borrowed: z.array(z.string()).optional(),
});
export type Observation = z.infer<typeof Observation>;

/** How one package's examples are run, and written as tests. Paths start at the repository's root. */
export interface Dialect {
  /** Support files by name, and files that the tree needs by path. */
  scripts: Record<string, string>;
  files: Record<string, string>;
  /** Makes a plan first build what the examples load. */
  prepare(plan: Runner["plan"]): Runner["plan"];
  /** Takes the file of a job, and appends an observation per statement to the report. */
  command(context: RunContext): Command;
  /** The session with the imports that its author took for granted. */
  complete(session: Session): Session;
  importsProduct(session: Session, statement: Statement): boolean;
  job(session: Session): object;
  /** A test of the session's last statement. */
  test(session: Session, seen: Observation[], id: string): { path: string; text: string };
}

/** A test in the folder that has the most of them, as a model for a new one. */
export function typicalTest(pkg: Package, runner: Runner): string | undefined {
  const isOwn = (file: string): boolean =>
    !ancestorsOf(file).some(
      (dir) => dir !== "" && runner.manifests.some((name) => pkg.has(`${dir}/${name}`)),
    );
  const tests = pkg.files.filter((file) => runner.holdsTests(file, pkg) && isOwn(file));
  return [...groupBy(tests, posix.dirname).values()].sort((a, b) => b.length - a.length)[0]?.at(-1);
}
