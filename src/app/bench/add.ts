import { existsSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { CASE_FILE, type Case, CaseFile, type KnownBug, requireName } from "../../bench/case.ts";
import { type FixCommit, readFixCommits, testsTurnedGreen } from "../../bench/fix-commits.ts";
import { type Side, sideOf } from "../../proof/sides.ts";
import { badInput, describeIssues, EXIT, KnownFailure } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
import { oneLine } from "../../records/text.ts";
import { toJson, writeAtomically } from "../../workspace/files.ts";
import { type BenchRequest, openLabs, showing } from "./bench.ts";

interface AddRequest extends BenchRequest {
  repository: string;
  fixes: string[];
  requirements?: string[];
}

/** Makes a case that starts before the first fix and ends at the last. Each fix's own tests are its oracle. */
export async function addCase(casesDir: string, name: string, request: AddRequest): Promise<Case> {
  const folder = resolve(casesDir, requireName(name, "case's name"));
  if (existsSync(folder)) throw badInput(`${folder} exists. Choose another name, or delete it.`);
  const repository = existsSync(request.repository) ? resolve(request.repository) : request.repository;
  const fixes = await showing(request, "Reading the commits", () =>
    readFixCommits(repository, request.fixes),
  );
  const spanning = (first: FixCommit, last: FixCommit): CaseFile => {
    const parsed = CaseFile.safeParse({
      ecosystem: "git",
      package: repository,
      buggy: first.parent,
      fixed: last.commit,
      requirements: request.requirements,
      labelledBy: "upstream",
      bugs: [],
    });
    if (parsed.success) return parsed.data;
    throw badInput(`${describeIssues(parsed.error).join("; ")}.`);
  };
  const whole = spanning(fixes[0] as FixCommit, fixes.at(-1) as FixCommit);
  const wholeLabs = await openLabs({ ...whole, name, folder }, request);

  const knownBugOf = async (fix: FixCommit): Promise<KnownBug> => {
    const id = fix.commit.slice(0, 10);
    const { project } = wholeLabs.old.snapshots;
    const filesOn = (side: Side): string[] =>
      [...fix.patches.keys()].filter((path) => sideOf(project, path) === side);
    const tests = filesOn("tests");
    // A change log has no extension, and would not apply out of order.
    const code = filesOn("product").filter((path) => extname(path));
    const refusal = (cause: string): Error =>
      new KnownFailure(`${id} gives no oracle: ${cause}. Choose another commit.`, EXIT.refused);
    if (tests.length === 0) throw refusal("it changes no test");
    const own = await testsTurnedGreen(
      await openLabs({ ...spanning(fix, fix), name, folder }, request),
      tests,
    );
    if (own.length === 0) throw refusal("none of its tests fails before it and passes with it");
    // By the last commit a test may also need another fix, and then no one fix could pass it.
    const alone = code.map((path) => fix.patches.get(path)).join("");
    const overall = fixes.length > 1 ? await testsTurnedGreen(wholeLabs, tests, alone) : own;
    const oracle = own.filter((test) => overall.some((other) => fingerprint(other) === fingerprint(test)));
    if (oracle.length === 0) throw refusal("on the oldest commit, it does not pass its tests by itself");
    return { id, summary: oneLine(fix.subject), file: code[0], oracle };
  };
  for (const fix of fixes)
    whole.bugs.push(
      await showing(request, `Running the tests of ${fix.commit.slice(0, 10)}`, () => knownBugOf(fix)),
    );
  writeAtomically(join(folder, CASE_FILE), toJson(whole));
  return { ...whole, name, folder };
}
