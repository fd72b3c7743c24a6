import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../support/project.ts";
import { answer, BUGS, makeShop, shopFiles, startAudit, submitAnswer } from "../support/shop.ts";

test("an answered order's files serve the next one, with nothing left of its work, and go when the run ends", async () => {
  const dir = makeShop();
  const { session, status } = await startAudit(dir);
  const reading = status.orders.find(({ title }) => title.includes("cart"));
  const inode = ({ workspace }) => statSync(join(workspace, "README.md")).ino;
  const untouched = inode(reading);
  write(reading.workspace, { "probe.js": "", "src/cart.js": "edited", "../cache/built": "" });
  await submitAnswer(dir, reading, { notes: "Read.", candidates: [BUGS.last.report] });
  expect(existsSync(reading.workspace)).toBe(false);

  const [proving, other] = (await startAudit(dir)).status.orders;
  expect([proving.kind, inode(proving)]).toEqual(["prove", untouched]);
  expect(readFileSync(join(proving.workspace, "src/cart.js"), "utf8")).toBe(shopFiles["src/cart.js"]);
  expect(["probe.js", "../cache/built"].filter((path) => existsSync(join(proving.workspace, path)))).toEqual(
    [],
  );

  await answer(dir, other, []);
  expect(readdirSync(join(session.places.home, "spares"))).toHaveLength(1);
  const results = [{ candidate: "C1", outcome: "not-a-bug", duplicateOf: null, explanation: "Meant." }];
  expect((await submitAnswer(dir, proving, { results })).status.state).toBe("done");
  expect(existsSync(join(session.places.home, "spares"))).toBe(false);
});
