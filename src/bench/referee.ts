import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Store } from "../engine/store.ts";
import { curesAmong } from "../proof/cures.ts";
import { paceOf } from "../proof/deadlines.ts";
import type { Lab } from "../proof/lab.ts";
import { allPassed, runTests } from "../proof/named-tests.ts";
import { sideOf } from "../proof/sides.ts";
import { cached } from "../records/collections.ts";
import { cannotRun } from "../records/failure.ts";
import { fingerprint } from "../records/hash.ts";
import type { StoredClaim, Trial } from "../records/receipt.ts";
import { readInput } from "../workspace/files.ts";
import { copyBlobs } from "../workspace/git/commits.ts";
import { applyPatch } from "../workspace/git/patches.ts";
import type { Entry, Tree } from "../workspace/snapshots.ts";
import type { Case, KnownBug } from "./case.ts";

/** A test patch, the tests in it that count, and perhaps a fix. */
export interface Tested {
  claim: StoredClaim;
  tests: Trial["tests"];
}

/** Undefined for a run that was cut short. That is no pass, but a busy machine may be why, so it is not stored. */
type Passed = boolean | undefined;

const ORACLE_DEADLINE_MS = 30_000;

/** Answers every question of a score by running code, in the sandbox. Answers are stored, so scoring resumes. */
export class Referee {
  private readonly trees = new Map<string, Promise<Tree | undefined>>();
  /** How long each test took on the later release. */
  private readonly healthyMs = new Map<string, number>();

  constructor(
    readonly bench: Case,
    private readonly old: Lab,
    private readonly later: Lab,
    private readonly store: Store,
  ) {}

  /** The known bugs whose oracle does not tell the releases apart, each with what is wrong. */
  async faultyOracles(): Promise<string[]> {
    const faults = this.bench.bugs.map(async (known) => {
      if (await this.oraclePasses(known, this.old, this.old.base))
        return `${known.id} passes on the old release`;
      const passes = await this.oraclePasses(known, this.later, this.later.base);
      return passes ? [] : `${known.id} fails on the later release`;
    });
    return (await Promise.all(faults)).flat();
  }

  async fits({ claim }: Tested): Promise<boolean> {
    return (await this.patched(claim.test)) !== undefined;
  }

  async cures(fix: string, known: KnownBug): Promise<boolean> {
    const tree = await this.patched(fix);
    return tree !== undefined && this.oraclePasses(known, this.old, tree);
  }

  /** Green on the later release, twice, and red on the old one. */
  isConfirmed({ claim, tests }: Tested): Promise<boolean> {
    return this.holds(["confirmed", claim.test, tests], async () => {
      const red = await this.patched(claim.test);
      const green = await applyPatch(this.later.snapshots, await this.laterWithOldTests(), claim.test);
      if (!red || "conflict" in green) return false;
      const first = await runTests(this.later, green.tree, tests);
      const passed = passedIn(this.later, first);
      if (!passed || "problem" in first) return passed;
      this.healthyMs.set(claim.test, first.run.durationMs);
      const onOld = await runTests(this.old, red, tests, paceOf(claim.symptom, first.run.durationMs));
      return !passedIn(this.old, onOld) && testsPass(this.later, green.tree, tests);
    });
  }

  /** Which of the fixes turn this bug's test green. */
  async curedBy({ claim, tests }: Tested, fixes: string[]): Promise<boolean[]> {
    const [name, schema] = [this.nameOf(["cured by", claim.test, tests, fixes]), z.array(z.boolean())];
    const stored = this.store.read(name, schema);
    return (
      stored ??
      this.store.settle(
        name,
        schema,
        await curesAmong(this.old, fixes, claim, tests, this.healthyMs.get(claim.test)),
      )
    );
  }

  private async oraclePasses({ oracle }: KnownBug, lab: Lab, tree: Tree): Promise<boolean> {
    if (typeof oracle !== "string") {
      return this.holds(["tests", oracle, tree], async () =>
        testsPass(lab, await withTestsOf(this.later, lab, tree), oracle),
      );
    }
    const script = readInput(join(this.bench.folder, oracle), "oracle");
    return this.holds(["script", script.toString(), tree], () =>
      lab.withBench(async ({ workspace }) => {
        const { confined } = lab;
        await confined.checkOut(workspace, tree);
        const file = join(workspace.scratch, oracle);
        writeFileSync(file, script);
        const command = { argv: ["node", file], env: { TARGET: confined.rootFor(workspace) } };
        const result = await confined.run(workspace, command, { dir: "", deadlineMs: ORACLE_DEADLINE_MS });
        return result.ending === "exited" ? result.exitCode === 0 : undefined;
      }),
    );
  }

  private patched(patch: string): Promise<Tree | undefined> {
    return cached(this.trees, patch, async () => {
      const applied = await applyPatch(this.old.snapshots, this.old.base, patch);
      return "tree" in applied ? applied.tree : undefined;
    });
  }

  /** A test patch may extend an old test file, or use an old helper. */
  private laterWithOldTests(): Promise<Tree> {
    const swap = (): Promise<Tree> => withTestsOf(this.old, this.later, this.later.base);
    return cached(this.trees, "later", swap) as Promise<Tree>;
  }

  private async holds(question: unknown[], ask: () => Promise<Passed>): Promise<boolean> {
    const name = this.nameOf(question);
    const stored = this.store.read(name, z.boolean());
    if (stored !== undefined) return stored;
    const passed = await ask();
    return passed !== undefined && this.store.settle(name, z.boolean(), passed);
  }

  private nameOf(question: unknown[]): string {
    return fingerprint([question, this.old.base, this.later.base, this.old.settings.testTimeoutSeconds]);
  }
}

const testsPass = async (lab: Lab, tree: Tree, tests: Trial["tests"]): Promise<Passed> =>
  passedIn(lab, await runTests(lab, tree, tests));

function passedIn(lab: Lab, run: Awaited<ReturnType<typeof runTests>>): Passed {
  // A runner that can't start says nothing about a bug, and must not be scored as a miss.
  if ("problem" in run) throw cannotRun(`In ${lab.snapshots.project.dir}, ${run.problem}`);
  if (run.run.timedOut) return undefined;
  return allPassed(run);
}

async function testFilesOf({ snapshots }: Lab, tree: Tree): Promise<Entry[]> {
  const files = await snapshots.changes(await snapshots.withEntries(undefined, []), tree);
  return files.flatMap(({ path, after }) => (sideOf(snapshots.project, path) === "tests" ? [after] : []));
}

/** A tree of `lab`, with the tests of the `donor` release in place of its own. */
export async function withTestsOf(donor: Lab, lab: Lab, tree: Tree): Promise<Tree> {
  if (donor === lab) return tree;
  const [given, own] = await Promise.all([testFilesOf(donor, donor.base), testFilesOf(lab, tree)]);
  await copyBlobs(donor.snapshots.git, lab.snapshots.git, given);
  const bare = await lab.snapshots.without(
    tree,
    own.map(({ path }) => path),
  );
  return lab.snapshots.withEntries(bare, given);
}
