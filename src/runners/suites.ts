import { posix } from "node:path";
import { cached, unique, uniqueBy } from "../records/collections.ts";
import { ancestorsOf, isUnder } from "../workspace/files.ts";
import type { Files } from "./package.ts";
import type { Runner } from "./runner.ts";

/** One runner in one package. */
export interface Suite {
  runner: Runner;
  /** From the repository's root. */
  dir: string;
}

export const suiteId = ({ runner, dir }: Suite): string => (dir ? `${runner.name} in ${dir}` : runner.name);

export const distinctSuites = (suites: Suite[]): Suite[] => uniqueBy(suites, suiteId);

/** Knows which runner tests which file. */
export class SuiteMap {
  private readonly detected = new Map<string, boolean>();

  constructor(
    private readonly runners: readonly Runner[],
    readonly files: Files,
    /** Where a language's built-in runner starts when no manifest says. */
    private readonly fallbackDir: string,
  ) {}

  /** The nearest package whose runner tests files of this kind; failing that, the language's own runner. */
  suiteFor(path: string): Suite | undefined {
    const able = this.runners.filter(({ sources }) => sources.test(path));
    const dirs = ancestorsOf(path);
    for (const dir of dirs) {
      const runner = able.find((candidate) => this.uses(dir, candidate));
      if (runner) return { runner, dir };
    }
    const runner = able.find(({ builtIn }) => builtIn);
    const fallback = isUnder(this.fallbackDir, path) ? this.fallbackDir : "";
    return runner && { runner, dir: dirs.find((dir) => this.hasManifest(dir, runner)) ?? fallback };
  }

  /** Those of the nearest package that has any: the ones that may read a file which is no code. */
  suitesAround(path: string): Suite[] {
    for (const dir of ancestorsOf(path)) {
      const able = this.runners.filter((runner) => this.uses(dir, runner));
      if (able.length > 0) return able.map((runner) => ({ runner, dir }));
    }
    return [];
  }

  /** The suites that have tests, given the files that are on the test side. */
  suitesOf(testSideFiles: readonly string[]): Suite[] {
    return distinctSuites(testSideFiles.flatMap((path) => this.suiteRunning(path) ?? []));
  }

  /** The suite that runs this file, if the file holds tests. */
  suiteRunning(path: string): Suite | undefined {
    const suite = this.suiteFor(path);
    const pkg = suite && this.files.packageAt(suite.dir);
    return pkg && suite.runner.holdsTests(posix.relative(`/${suite.dir}`, `/${path}`), pkg)
      ? suite
      : undefined;
  }

  /** Those of the suites that could notice a change: it is in their package, above it, or in one it loads. */
  affected(suites: readonly Suite[], changed: readonly string[]): Suite[] {
    return suites.filter((suite) => {
      const reach = this.reach(suite);
      return changed.some((path) => {
        const owner = ancestorsOf(path).find((dir) => this.hasManifest(dir, suite.runner)) ?? "";
        return reach.some((dir) => isUnder(dir, path)) || isUnder(owner, suite.dir);
      });
    });
  }

  private reach({ runner, dir }: Suite): string[] {
    const reached = new Set([dir]);
    for (const next of reached) {
      for (const dependency of runner.dependsOn?.(this.files.packageAt(next)) ?? []) reached.add(dependency);
    }
    return unique(reached);
  }

  private hasManifest(dir: string, runner: Runner): boolean {
    return runner.manifests.some((name) => this.files.packageAt(dir).has(name));
  }

  private uses(dir: string, runner: Runner): boolean {
    return cached(
      this.detected,
      suiteId({ runner, dir }),
      () =>
        (dir === this.fallbackDir || this.hasManifest(dir, runner)) &&
        runner.detect(this.files.packageAt(dir)),
    );
  }
}
