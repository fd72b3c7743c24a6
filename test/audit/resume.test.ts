import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { saveRecording } from "../../src/app/audit/recording.ts";
import { proofbook } from "../support/cli.ts";
import { git, replace, tempFolder, write } from "../support/project.ts";
import { BUGS, finishAudit, makeShop, manifestOf, startAudit, titlesById } from "../support/shop.ts";

const EXPECTED = {
  "BUG-001": BUGS.shipping.report.title,
  "BUG-002": BUGS.slug.report.title,
  "BUG-003": BUGS.last.report.title,
};
const recording = join(tempFolder(), "recording.json");
let dir: string;

beforeAll(async () => {
  dir = makeShop();
  saveRecording(recording, (await finishAudit(dir)).pass);
});

test("an audit proves the bugs, ranks them, and writes nothing outside quality/", () => {
  expect(titlesById(dir)).toEqual(EXPECTED);
  expect(manifestOf(dir).map(({ verdict }) => verdict)).toEqual(["proven", "proven", "proven"]);
  expect(git(dir, "status", "--porcelain", "--ignored")).toMatch(/^\?\? quality\/\n(!! quality\/.*\n)+$/);
  expect(readFileSync(join(dir, "quality/results/BUG-001.red.log"), "utf8")).toMatch(
    /^RED\n.*\nCommand: node .*\nExit code: 1\n/,
  );
  expect(readFileSync(join(dir, "quality/writeups/BUG-001.md"), "utf8")).toContain(
    "+export const shipping = (total) => (total >= 50",
  );
  git(dir, "add", "quality");
  expect(git(dir, "diff", "--cached")).not.toContain(process.env.PROOFBOOK_CACHE_DIR.replace(/\/cache$/, ""));
});

test("a second audit of an unchanged tree issues no order and changes no result", async () => {
  const { answered, status } = await finishAudit(dir);
  expect([answered, status.state]).toEqual([[], "done"]);
  expect(git(dir, "diff", "--stat")).toBe("");
});

test("after an edit, only that unit is read again, and no bug is renumbered or lost", async () => {
  write(dir, { "src/cart.js": replace("total > 50", "total >= 50") });
  // This time the reader overlooks the bug that remains.
  const { answered, pass } = await finishAudit(dir, { bugs: [] });
  expect(answered).toHaveLength(1);
  expect(titlesById(dir)).toEqual({ "BUG-002": EXPECTED["BUG-002"], "BUG-003": EXPECTED["BUG-003"] });
  expect(pass.result.unproven).toMatchObject([{ was: "BUG-001", status: "gone" }]);
  expect(existsSync(join(dir, "quality/patches/BUG-001-fix.patch"))).toBe(false);
});

test.concurrent("answers in the opposite order give the same bugs under the same ids", async () => {
  const shop = makeShop();
  const { answered } = await finishAudit(shop, { pick: (orders) => orders.at(-1) });
  expect(new Set(answered).size).toBe(answered.length);
  expect(titlesById(shop)).toEqual(EXPECTED);
});

const storedAnswers = (shop) => {
  const folder = join(shop, "quality/.store/orders");
  const files = existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((path) => /answers\/.*json/.test(path))
    : [];
  return files.map((path) => `${path} ${statSync(join(folder, path)).ino}`);
};

// test/faults/ recovers from one kill at a time. Here they pile up, and after each a lock must really go stale.
test.concurrent("killed again and again, an audit resumes without repeating an accepted order or renumbering a bug", async () => {
  const writes = fc.sample(fc.noBias(fc.integer({ min: 1, max: 16 })), { seed: 3, numRuns: 8 });
  const shop = makeShop();
  let kills = 0;
  for (const nth of writes) {
    const before = storedAnswers(shop);
    const run = await proofbook(shop, ["audit", "--agent", "recorded", "--recording", recording], {
      env: kills < 7 ? { KILL_AT_WRITE: String(nth) } : {},
      nodeOptions: ["--import", resolve("test/support/kill-at-write.mjs")],
    });
    expect(storedAnswers(shop)).toEqual(expect.arrayContaining(before));
    if (run.signal !== "SIGKILL") {
      expect(run.code, run.stderr).toBe(0);
      break;
    }
    kills++;
    if (!existsSync(join(shop, "quality/bugs_manifest.json")))
      expect((await proofbook(shop, ["gate"])).code).toBe(3);
  }
  expect(kills).toBeGreaterThan(2);
  expect(storedAnswers(shop)).toHaveLength(4);
  expect(titlesById(shop)).toEqual(EXPECTED);
  expect((await proofbook(shop, ["gate"])).code).toBe(0);
}, 600_000);

test.concurrent("a run stays on its snapshot, even when the cache is wiped, until it is restarted", async () => {
  const shop = makeShop();
  write(shop, { "src/text.js": replace("toLowerCase", "toLocaleLowerCase") });
  const first = await startAudit(shop);
  write(shop, { "src/text.js": replace("toLocaleLowerCase", "toUpperCase") });
  rmSync(first.session.context.project.cacheDir, { recursive: true });
  const resumed = await startAudit(shop);
  expect([resumed.behind, resumed.status.run]).toEqual([true, first.status.run]);
  expect(readFileSync(join(resumed.status.orders[0].workspace, "src/text.js"), "utf8")).toContain(
    "toLocaleLowerCase",
  );
  const restarted = await startAudit(shop, { restart: true });
  expect(readFileSync(join(restarted.status.orders[0].workspace, "src/text.js"), "utf8")).toContain(
    "toUpperCase",
  );
});
