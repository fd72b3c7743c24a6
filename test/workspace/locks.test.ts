import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isLocked, tryLock } from "../../src/workspace/locks.ts";
import { tempFolder } from "../support/project.ts";

test("a lock that was not refreshed is taken from a dead process, and not from a slow one", async () => {
  const [held, abandoned] = ["held", "abandoned"].map((name) => join(tempFolder(), name));
  const release = await tryLock(held);
  mkdirSync(`${abandoned}.lock`);
  const past = new Date(Date.now() - 30_000);
  for (const path of [held, abandoned]) utimesSync(`${path}.lock`, past, past);
  expect(await Promise.all([isLocked(held), tryLock(held), isLocked(abandoned)])).toEqual([
    true,
    undefined,
    false,
  ]);
  await release();
});
