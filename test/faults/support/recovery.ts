// Each fault strikes the real program at one point after another. `npm run test:faults` tries them all.
import { rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { describeIf, hasSandbox } from "../../support/needs.ts";
import { git } from "../../support/project.ts";
import { expectRecovery, nodeOptions, play, rehearse } from "./rehearse.ts";

export const isExhaustive = import.meta.env.MODE === "exhaustive";
const timeout = isExhaustive ? 0 : undefined;

/** Points that once went wrong. */
const ALWAYS = /^audit, linkSync .*runs\/1\.json|^next, renameSync .*-fix\.patch/;

/** Tries every point, or a seeded sample of `size`, and reports each that fails under its own name. */
async function sweep(points, size, attempt) {
  const length = isExhaustive ? points.length : size;
  const [sample] = fc.sample(fc.shuffledSubarray(points, { minLength: length, maxLength: length }), {
    seed: 7,
    numRuns: 1,
  });
  const chosen = new Set([...sample, ...points.filter(({ name }) => ALWAYS.test(name))]);
  const failures = [];
  for (const [at, point] of [...chosen].entries()) {
    const error = await attempt(point).catch((thrown) => thrown);
    if (error) failures.push(Object.assign(error, { message: `At ${point.name}: ${error.message}` }));
    if (isExhaustive) console.log(`${at + 1} of ${points.length}: ${error?.message ?? `${point.name}: ok`}`);
  }
  if (failures.length) throw new AggregateError(failures);
}

export function testRecovery(story) {
  let [disk, scenes, outcome] = [];
  beforeAll(async () => {
    ({ disk, scenes, outcome } = await rehearse(story));
  });

  test("a damaged store file is named, and changes nothing once it is deleted", { timeout }, async () => {
    const { before } = scenes.findLast(({ ran }) => ran.json.state === "done");
    disk.restore(before);
    // Files of one kind are read alike, but each entry of the journal is another event.
    const kindOf = (path) => path.replace(/[\da-f]{12,}|(?<!journal\/\d*)\d+\.json/g, "");
    const kinds = new Map(disk.storeFiles().map((path) => [kindOf(path), { name: path }]));
    await sweep([...kinds.values()], 1, async ({ name }) => {
      const path = join(disk.dir, name);
      disk.restore(before);
      truncateSync(path, statSync(path).size >> 1);
      await play(story.resume(), async ({ args }) => {
        let ran = await disk.run(args);
        if (!ran.json.error) return ran;
        expect([ran.code, ran.json.error]).toEqual([
          2,
          expect.stringContaining(`${path} is damaged. Delete it`),
        ]);
        rmSync(path);
        ran = await disk.run(args);
        // With the record of its last commit gone, the run no longer vouches for its branch, and says what to do.
        const advice = ran.json.error?.match(/`git (branch -f [^`]+)`/)?.[1];
        if (!advice) return ran;
        git(disk.dir, ...advice.split(" "));
        return disk.run(args);
      });
      expect(story.outcome(disk.dir)).toEqual(outcome);
    });
  });

  describeIf(hasSandbox, "bubblewrap, to mount a small disk", "a full disk", () => {
    test("is named, and changes nothing once there is room", { timeout }, async () => {
      const busiest = scenes.toSorted((a, b) => b.writes.length - a.writes.length).slice(0, 3);
      const runTests = scenes.filter(({ args }) => /^(claim|fix|submit implement-code)/.test(args.join(" ")));
      const points = [...new Set([...busiest, ...runTests])].flatMap((scene) =>
        [disk.dir, disk.cache].flatMap((folder) =>
          [0, 2, 12].map((pages) => ({
            name: `${scene.args[0]}, ${pages} pages in ${folder}`,
            scene,
            folder,
            pages,
          })),
        ),
      );
      await sweep(points, 1, async ({ scene, folder, pages }) => {
        disk.restore(scene.before);
        const { code = 0, stdout, stderr } = await disk.runWithRoom(folder, pages, scene.args);
        if (JSON.parse(stdout).error)
          expect([code, stderr]).toEqual([3, expect.stringMatching(/The disk is full/)]);
        else expect(code).toBe(scene.ran.code);
        await expectRecovery(scene);
      });
    });
  });

  test("a kill at any write changes nothing", { timeout }, async () => {
    const points = scenes.flatMap((scene) =>
      scene.writes.map((write, at) => ({ name: `${scene.args[0]}, ${write}`, scene, nth: at + 1 })),
    );
    await sweep(points, 2, async ({ scene, nth }) => {
      disk.restore(scene.before);
      const killed = await disk.run(scene.args, { env: { KILL_AT_WRITE: String(nth) }, nodeOptions });
      expect(killed.signal).toBe("SIGKILL");
      await expectRecovery(scene);
    });
  });
}
