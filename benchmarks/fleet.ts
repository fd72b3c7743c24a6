// Runs a fleet on this machine, with a mock model. See docs/benchmarks.md.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { withFleet } from "../src/fleet/server.ts";
import { listEntries } from "../src/fleet/status.ts";
import { clear } from "../src/fleet/submit.ts";
import { sum } from "../src/records/collections.ts";
import { table } from "../src/records/markdown.ts";
import { killAll, makeRepository, startModel, startProofbook, startValkey } from "../test/fleet/rig.ts";

const { values } = parseArgs({
  options: {
    repositories: { type: "string", default: "200" },
    workers: { type: "string", default: "1,2,4" },
    "delay-ms": { type: "string", default: "1000" },
  },
});
const names = Array.from({ length: Number(values.repositories) }, (_, at) => `part${at}`);
const scratch = mkdtempSync(join(tmpdir(), "proofbook-benchmark-"));
const list = join(scratch, "list.txt");

async function proofbook(args: string[], cache = "cache"): Promise<string> {
  const env = { PATH: process.env.PATH, HOME: scratch, PROOFBOOK_CACHE_DIR: join(scratch, cache) };
  const { ended, output } = startProofbook(["fleet", ...args], env);
  if ((await ended) !== 0) throw new Error(`fleet ${args[0]} failed:\n${output.stdout}${output.stderr}`);
  return output.stderr;
}

function requireEach(once: string[], found: string[], what: string): void {
  if (once.toSorted().join() !== found.toSorted().join())
    throw new Error(`Not every ${what} came exactly once: ${found.length} for ${once.length}.`);
}

/** Audits every repository in a fleet of its own, and throws unless each was started, asked and proved once. */
async function measure(server: string, workers: number): Promise<(string | number)[]> {
  const name = `of-${workers}`;
  const place = ["--server", server, "--fleet", name];
  const model = await startModel(() => sleep(Number(values["delay-ms"])));
  await proofbook(["submit", list, ...place, "--total-budget", "none", "--effort", "quick"]);
  const start = performance.now();
  const work = ["work", ...place, ...model.flags, "--allow-local", scratch, "--until-done"];
  const logs = await Promise.all(
    Array.from({ length: workers }, (_, at) => proofbook(work, `cache-${at}`)),
  ).finally(model.stop);
  const seconds = (performance.now() - start) / 1000;
  await proofbook(["collect", join(scratch, name), ...place]);

  requireEach(names, logs.join("").match(/part\d+(?=: started\.)/g) ?? [], "start");
  requireEach(
    names.flatMap((name) => [`explore ${name}`, `prove ${name}`]),
    model.orders,
    "order",
  );
  const bytes = await withFleet({ server, name }, async (fleet) => {
    const entries = await listEntries(fleet);
    if (entries.some(({ bugs }) => bugs !== 1)) throw new Error("Some audit did not find its one bug.");
    const sizes = await Promise.all(
      entries.map(({ id }) => fleet.redis.memory("USAGE", fleet.key("files", id), "SAMPLES", 0)),
    );
    await clear(fleet);
    return sum(sizes.map(Number)) / names.length;
  });
  return [
    workers,
    names.length,
    seconds.toFixed(0),
    ((60 * names.length) / seconds).toFixed(1),
    (bytes / 1000).toFixed(0),
  ];
}

try {
  writeFileSync(list, names.map((name) => makeRepository(join(scratch, name), [name])).join("\n"));
  mkdirSync(join(scratch, "valkey"));
  const { port } = await startValkey(join(scratch, "valkey"));
  const rows = [];
  for (const workers of values.workers.split(",")) {
    rows.push(await measure(`redis://127.0.0.1:${port}`, Number(workers)));
    console.error(`Measured with ${workers}.`);
  }
  console.log(`${availableParallelism()} cores; the model takes ${values["delay-ms"]} ms an order.\n`);
  console.log(table(["Workers", "Repositories", "Seconds", "Repositories a minute", "Server KB each"], rows));
} finally {
  killAll();
  rmSync(scratch, { recursive: true, force: true });
}
