import { availableParallelism } from "node:os";
import { relative } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { browserBundle, threadPlace } from "./scripts/imports.mjs";

const bundles = {
  name: "suffixed-imports",
  enforce: "pre",
  load(id) {
    const [path, kind] = id.split("?");
    if (kind === "bundle") return browserBundle(path);
    if (kind === "thread") return threadPlace(path, JSON.stringify(new URL("dist/", import.meta.url)));
  },
};

// Vitest orders a first run by file size, which would leave one of these running alone at the end.
const SLOW = [
  /java\.test|resume|fleet\.test/,
  /honest|agents\/cli\.|claims|develop\/(full|building)|repositories/,
  /runners\/(go|cargo|ctest|tap)|forgeries|audit\.test|audit\/(playbook|results|refusals)|web\//,
  /cli\/|cli-accounts|mcp\/server|range|services|installs|demo|develop\//,
];
const rankOf = ({ moduleId }) =>
  [...SLOW, /./].findIndex((pattern) => pattern.test(relative(import.meta.dirname, moduleId)));

class SlowestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  plugins: [bundles],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    // Tests drive real git, real runners and the real sandbox.
    testTimeout: 240_000,
    hookTimeout: 600_000,
    // More than the cores, because many tests spend their time waiting for a lock, a deadline or a download.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowestFirst },
  },
});
