import { cached, evenBatches, groupBy, unique } from "../records/collections.ts";
import type { SuiteCheck } from "../records/receipt.ts";
import { listSome } from "../records/text.ts";
import type { TestResult, TestRun } from "../runners/execute.ts";
import { type Suite, suiteId } from "../runners/suites.ts";
import { type Pool, poolPatches } from "../workspace/git/patches.ts";
import { ServiceDown } from "../workspace/sandbox/endpoints.ts";
import type { Tree } from "../workspace/snapshots.ts";
import { affectedSuites } from "./affected-suites.ts";
import type { Lab, Selection } from "./lab.ts";
import { type Contender, type Entrant, entrantOf, type Member } from "./pool-members.ts";
import { failedIn, firstNotPassed, idsOf, passedIn } from "./witnesses.ts";

/** Tests that passed on the base, and that a pool broke. */
interface Breakage {
  suite: Suite;
  tests: TestResult[];
}
type PoolCheck = SuiteCheck & { breakage?: Breakage };

type Blame = Pick<SuiteCheck, "outcome" | "reason"> & Partial<SuiteCheck>;

function blameFor(broken: TestResult[], run: TestRun): Blame {
  const others = broken.length > 1 ? ` So do ${listSome(broken.slice(1).map(({ id }) => id))}.` : "";
  return {
    outcome: "broken",
    reason: `The fix breaks the suite: ${firstNotPassed(broken, run)}, which passed before.${others}`,
  };
}

const halvesOf = (pool: Member[]): Member[][] => evenBatches(pool, Math.ceil(pool.length / 2));

const filesOf = (suite: Suite, tests: TestResult[]): Selection => ({
  suite,
  files: unique(tests.map(({ file }) => file)),
});

/** How often a test must pass on the base, and fail with the change, before the change is blamed. */
const CONFIRMATIONS = 4;
/** Two fixes that clash may break every file, and a few are enough to find them. */
const FILES_TO_CONFIRM = 3;

const unchecked = (pool: Member[]): SuiteCheck => ({
  outcome: "kept",
  reason: "",
  checked: pool.length === 1 ? "alone" : "pooled",
  pool_size: pool.length,
  commands: [],
  baseline_passed: 0,
  flaky_tests: [],
});

/** Checks that fixes keep the project's suite. Many share one run, and only a failing pool is split. */
export class SuiteChecker {
  /** Tests that passed before and no longer do, but whose loss a claim was allowed. */
  readonly excused: string[] = [];
  private readonly baselines = new Map<string, Promise<TestRun | { problem: string }>>();
  private readonly flaky = new Set<string>();
  private readonly steady = new Set<string>();

  constructor(private readonly lab: Lab) {}

  async check(contenders: Contender[]): Promise<SuiteCheck[]> {
    const ownTests = unique(contenders.flatMap(({ testFiles = [] }) => testFiles));
    const used = ownTests.length ? (await this.suitesAffectedBy(ownTests)).map(({ runner }) => runner) : [];
    const entrants: Entrant[] = [];
    for (const contender of contenders) entrants.push(await entrantOf(this.lab, contender, used));
    // Edits to old tests get pools of their own, where they can hide nothing from another claim's check.
    const withEdits = await this.checkAll(entrants.flatMap(({ edited }) => edited ?? []));
    const unweakened = await this.checkAll(
      entrants.flatMap(({ plain, edited }) =>
        !edited || withEdits.get(edited)?.outcome === "kept" ? plain : [],
      ),
    );
    return entrants.map(({ plain, edited }) => {
      const alone = unweakened.get(plain);
      if (!edited) return alone as SuiteCheck;
      if (!alone || alone.outcome === "kept") return withEdits.get(edited) as SuiteCheck;
      if (alone.outcome === "not-run") return alone;
      return {
        ...alone,
        reason: `${alone.reason} The test patch hides this. A test whose expectation changes must keep its name, and fail without the fix.`,
      };
    });
  }

  /** The suites that could notice a change to these files. */
  async suitesAffectedBy(changed: string[]): Promise<Suite[]> {
    return (await affectedSuites(this.lab, changed)).all;
  }

  baseline(suite: Suite): Promise<TestRun | { problem: string }> {
    return cached(this.baselines, suiteId(suite), () => this.run(this.lab.base, { suite }));
  }

  private async checkAll(members: Member[]): Promise<Map<Member, SuiteCheck>> {
    const results = new Map<Member, SuiteCheck>();
    const settle = async (group: Member[]): Promise<void> => {
      if (group.length === 0) return;
      const { tree, pool, conflicting } = await this.merge(group);
      const settlePool = async (): Promise<void> => {
        const { breakage, ...result } = await this.checkPool(tree, pool).catch((error): PoolCheck => {
          if (error instanceof ServiceDown)
            return { ...unchecked(pool), outcome: "not-run", reason: error.message };
          throw error;
        });
        if (result.outcome === "kept" || pool.length === 1) {
          for (const member of pool) results.set(member, result);
          return;
        }
        const culprits = breakage ? await this.culpritsIn(pool, breakage) : new Map<Member, Blame>();
        for (const [member, blame] of culprits)
          results.set(member, { ...unchecked([member]), baseline_passed: result.baseline_passed, ...blame });
        const others = pool.filter((member) => !culprits.has(member));
        await Promise.all((culprits.size > 0 ? [others] : halvesOf(pool)).map(settle));
      };
      if (pool.length > 0) await Promise.all([settlePool(), settle(conflicting)]);
    };
    await Promise.all([...groupBy(members, ({ licence }) => licence).values()].map(settle));
    return results;
  }

  private merge(group: Member[]): Promise<Pool<Member>> {
    const { snapshots, base } = this.lab;
    return poolPatches(snapshots, base, group, ({ patch }) => patch, { folder: "", merge: true });
  }

  /** The members that break these tests by themselves, which the tests' own files show sooner than the whole suite. */
  private async culpritsIn(pool: Member[], { suite, tests }: Breakage): Promise<Map<Member, Blame>> {
    const culprits = new Map<Member, Blame>();
    const attempt = async (
      some: Member[],
    ): Promise<{ tree: Tree; run: TestRun; lost: TestResult[] } | undefined> => {
      const { tree } = await this.merge(some);
      const run = await this.run(tree, filesOf(suite, tests));
      if ("problem" in run) return undefined;
      const passing = idsOf(passedIn(run));
      return { tree, run, lost: tests.filter(({ id }) => !passing.has(id)) };
    };
    const search = async (some: Member[]): Promise<void> => {
      const tried = await attempt(some);
      if (!tried?.lost.length) return;
      if (some.length > 1) return void (await Promise.all(halvesOf(some).map(search)));
      const broken = await this.confirm(tried.lost, suite, tried.tree);
      if (broken.length)
        culprits.set(some[0] as Member, { ...blameFor(broken, tried.run), commands: [tried.run.command] });
    };
    try {
      // Tests that fail without their neighbours would accuse every member.
      if ((await attempt([]))?.lost.length === 0) await Promise.all(halvesOf(pool).map(search));
    } catch (error) {
      if (!(error instanceof ServiceDown)) throw error;
    }
    return culprits;
  }

  private async checkPool(tree: Tree, pool: Member[]): Promise<PoolCheck> {
    const result = unchecked(pool);
    const changed = unique(pool.flatMap((member) => member.changed));
    const notRun: string[] = [];
    const failingAlready: string[] = [];
    const dropped: string[] = [];
    const { all, own } = await affectedSuites(this.lab, changed);
    for (const suite of all) {
      const [baseline, run] = await Promise.all([this.baseline(suite), this.run(tree, { suite })]);
      if ("problem" in baseline || "problem" in run || baseline.timedOut) {
        const problem =
          "problem" in baseline
            ? baseline.problem
            : "problem" in run
              ? run.problem
              : `The suite (${suiteId(suite)}) ran past its deadline without any fix. Raise suiteTimeoutSeconds.`;
        // A suite of another language or package that can't run here is noted; the changed files' own is needed.
        if (own.map(suiteId).includes(suiteId(suite)))
          return { ...result, outcome: "not-run", reason: problem };
        notRun.push(suiteId(suite));
        continue;
      }
      failingAlready.push(...failedIn(baseline).map(({ id }) => id));
      const expected = passedIn(baseline);
      const passing = idsOf(passedIn(run));
      const lost = expected.filter(({ id }) => !passing.has(id));
      const suspects = lost.filter((test) => !pool.every((member) => member.excuses(test, run)));
      dropped.push(...lost.filter((test) => !suspects.includes(test)).map(({ id }) => id));
      const broken = await this.confirm(suspects, suite, tree);
      if (run.command) result.commands.push(run.command);
      result.baseline_passed += expected.length;
      if (broken.length) return { ...result, ...blameFor(broken, run), breakage: { suite, tests: broken } };
      result.flaky_tests.push(...suspects.map(({ id }) => id));
    }
    this.excused.push(...dropped);
    const steady = result.baseline_passed - result.flaky_tests.length;
    const share = dropped.length ? `${steady - dropped.length} of ${steady}` : `All ${steady}`;
    const kept = result.baseline_passed
      ? `${share} tests that passed before still pass.`
      : "The project had no passing test to break.";
    const caveats = [
      dropped.length > 0 && `Renamed or dropped: ${listSome(dropped)}.`,
      failingAlready.length > 0 && `Failing already, and so no guard: ${listSome(failingAlready)}.`,
      notRun.length > 0 && `Could not run: ${listSome(notRun)}.`,
    ];
    return { ...result, reason: [kept, ...caveats].filter(Boolean).join(" ") };
  }

  /** Some of the suspects that always pass on the base and never with the change. With none, all are flaky. */
  private async confirm(suspects: TestResult[], suite: Suite, tree: Tree): Promise<TestResult[]> {
    const byFile = groupBy(
      suspects.filter(({ id }) => !this.flaky.has(id)),
      ({ file }) => file,
    );
    const needNeighbours: TestResult[] = [];
    // A few files are quicker to run, if their tests fail and pass there as they did in the whole suite.
    for (const tests of evenBatches([...byFile.values()], FILES_TO_CONFIRM).map((files) => files.flat())) {
      const narrow = filesOf(suite, tests);
      const [withChange, without] = await Promise.all([
        this.passingIn(tree, narrow),
        this.passingIn(this.lab.base, narrow),
      ]);
      const reproduces = ({ id }: TestResult): boolean => !withChange.has(id) && without.has(id);
      const reproduced = tests.filter(reproduces);
      // Once a test has proved steady, a second failure is enough.
      const known = reproduced.filter(({ id }) => this.steady.has(id));
      const broken = known.length > 0 ? known : await this.alwaysBroken(reproduced, narrow, tree);
      if (broken.length > 0) return broken;
      needNeighbours.push(...tests.filter((test) => !reproduces(test)));
    }
    return this.alwaysBroken(needNeighbours, { suite }, tree);
  }

  private async alwaysBroken(
    suspects: TestResult[],
    selection: Selection,
    tree: Tree,
  ): Promise<TestResult[]> {
    let broken = suspects;
    for (let round = 0; round < CONFIRMATIONS && broken.length; round++) {
      const [changedPass, basePass] = await Promise.all([
        this.passingIn(tree, selection),
        this.passingIn(this.lab.base, selection),
      ]);
      for (const { id } of broken) if (!basePass.has(id)) this.flaky.add(id);
      broken = broken.filter(({ id }) => !changedPass.has(id) && basePass.has(id));
    }
    for (const { id } of broken) this.steady.add(id);
    return broken;
  }

  private async passingIn(tree: Tree, selection: Selection): Promise<Set<string>> {
    const run = await this.run(tree, selection);
    return new Set("problem" in run ? [] : passedIn(run).map(({ id }) => id));
  }

  private run(tree: Tree, selection: Selection): Promise<TestRun | { problem: string }> {
    return this.lab.withBench(async (bench) => {
      const probe = await bench.probe(selection.suite);
      return "problem" in probe
        ? probe
        : bench.run(tree, [selection], 1000 * this.lab.settings.suiteTimeoutSeconds);
    });
  }
}
