import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import { startAudit } from "../support/shop.ts";

test("a project of many files is offered fewer orders at once, since each has a copy of it", async () => {
  const many = (length, entryFor) => Object.fromEntries(Array.from({ length }, (_, at) => entryFor(at)));
  const dir = makeProject(
    {
      ...many(32, (at) => [`part${at}.js`, "run();\n".repeat(400)]),
      ...many(1568, (at) => [`data/${at}.csv`, "\n"]),
    },
    { inGit: false },
  );
  const { status } = await startAudit(dir);
  expect([status.openOrders, status.orders.length]).toEqual([32, 20]);
});
