import { availableParallelism } from "node:os";
import { join, posix, relative } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { browserBundle, threadPlace } from "./scripts/imports.mjs";

const TESTS = join(import.meta.dirname, "test");

const bundles = {
  name: "suffixed-imports",
  enforce: "pre",
  load(id) {
    const [path, kind] = id.split("?");
    if (kind === "bundle") return browserBundle(path);
    if (kind === "thread") return threadPlace(path, JSON.stringify(new URL("dist/", import.meta.url)));
  },
};

// A worker loads src/ once for all its files. Test helpers hold state and hooks, so each file gets its own.
const ownHelpers = {
  name: "own-helpers",
  enforce: "pre",
  resolveId(source, importer) {
    if (!importer || !/^\..*\.ts$/.test(source)) return undefined;
    const [from, owner = encodeURIComponent(relative(TESTS, from))] = importer.split("?for=");
    const file = posix.join(from, "..", source);
    return relative(TESTS, file).startsWith("..") ? undefined : `${file}?for=${owner}`;
  },
};

// Vitest orders a first run by file size, which would leave one of these running alone at the end.
const SLOW = [
  /java\.test|resume|fleet\.test|package.installed|faults/,
  /honest|agents\/cli\.|claims|develop\/(full|building)|repositories/,
  /runners\/(go|cargo|ctest|tap)|forgeries|audit\.test|audit\/(playbook|results|refusals)|web\//,
  /cli\/|cli-accounts|mcp\/server|range|services|installs|develop\//,
];
const rankOf = ({ moduleId }) =>
  [...SLOW, /./].findIndex((pattern) => pattern.test(relative(import.meta.dirname, moduleId)));

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  plugins: [bundles, ownHelpers],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    isolate: false,
    setupFiles: ["test/support/each-file.ts"],
    // Tests drive real git, real runners and the real sandbox.
    testTimeout: 240_000,
    hookTimeout: 600_000,
    // More than the cores, because many tests spend their time waiting for a lock, a deadline or a download.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowestFirst },
  },
});
