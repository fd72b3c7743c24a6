import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { derivation, labelsIn, play, requirementsIn, SCRIPT } from "../support/playbook.ts";
import { BUGS, makeShop, manifestOf, submitAnswer } from "../support/shop.ts";

test("each cell of a grid is settled, and each missing one ends in a bug or a written excuse", async () => {
  const dir = makeShop();
  const recordsOf = (path) => JSON.parse(readFileSync(join(dir, "quality", path), "utf8")).records;
  const grid = { pattern: "parity", items: ["one space", "two spaces"], sites: ["slug", "shipping", "last"] };
  const script = {
    ...SCRIPT,
    derive(order) {
      const { requirements, ...rest } = derivation(order);
      const gridded = requirements.map((one) => (one.summary.includes("unique") ? { ...one, grid } : one));
      return { ...rest, requirements: gridded };
    },
  };
  const request = { effort: "standard", benchmarkMode: true };
  const { order } = await play(dir, request, { script, until: ({ kind }) => kind === "review-requirements" });
  const [requirement] = requirementsIn(order).find(([, title]) => title.includes("unique"));
  const entry = (site, items, state, location, more = {}) => ({
    ...{ requirement, site, items, state, location, reason: `It is ${state}.` },
    ...more,
  });
  const cells = [
    entry("slug", ["one space"], "present", BUGS.slug.report.location),
    entry("slug", ["two spaces"], "absent", BUGS.slug.report.location),
    entry("shipping", ["one space"], "absent", BUGS.shipping.report.location, {
      cause: labelsIn(order)[0][0],
    }),
    entry("shipping", ["two spaces"], "absent", BUGS.shipping.report.location),
    entry("last", grid.items, "excused", { path: "README.md", line: 6, quote: "gives the final item" }),
  ];
  const submit = (given) =>
    submitAnswer(dir, order, { ...SCRIPT["review-requirements"](order), cells: given });

  const invented = { ...cells[0], location: { ...cells[0].location, quote: "replaceAll" } };
  const { reasons } = await submit([invented, ...cells.slice(2), { ...cells[4], site: "first" }]);
  expect(reasons).toEqual([
    `There is no entry for ${requirement}/cell-two spaces-slug. Give one for each.`,
    expect.stringContaining(`No grid has ${requirement}/cell-one space-first`),
    expect.stringContaining(`The quote for ${requirement}/cell-one space-slug`),
  ]);
  expect((await submit(cells)).accepted).toBe(true);
  expect((await play(dir, request, { script })).status.state).toBe("done");

  const bugs = manifestOf(dir);
  const slug = bugs.find(({ title }) => title === "slug does not handle two spaces");
  const known = bugs.find(({ source }) => source === "explore");
  expect(slug).toMatchObject({ req_id: requirement, covers: [`${requirement}/cell-two spaces-slug`] });
  expect(
    recordsOf("compensation_grid.json").map(({ site, state, outcome }) => [site, state, outcome]),
  ).toEqual([
    ["slug", "present", null],
    ["slug", "absent", `${slug.id}, proven`],
    ["shipping", "absent", `${known.id}, proven`],
    ["shipping", "absent", "withdrawn"],
    ["last", "excused", null],
    ["last", "excused", null],
  ]);
  expect(recordsOf("compensation_grid_downgrades.json")).toMatchObject([
    { cell_id: `${requirement}/cell-two spaces-shipping`, status: "withdrawn" },
    { status: "excused", authority: { path: "README.md", line: 6 } },
    { status: "excused", reason: "It is excused." },
  ]);
  expect(readFileSync(join(dir, "quality/code_reviews/review.md"), "utf8")).toContain(
    `| \`two spaces\` | **absent**: ${slug.id}, proven | **absent**: withdrawn | excused |`,
  );
});
