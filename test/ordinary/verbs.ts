// One bug, and each verb on it, for a project of any shape.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openContext } from "../../src/app/context.ts";
import { fix } from "../../src/app/results/fix.ts";
import { gate } from "../../src/app/results/gate.ts";
import { surveyProject } from "../../src/app/survey.ts";
import { Run } from "../develop/support/run.ts";
import { sandbox } from "../support/needs.ts";
import { git, replace, tempFolder } from "../support/project.ts";
import { BUGS, finishAudit } from "../support/shop.ts";

export const SOURCE = "export const shipping = (total) => (total > 50 ? 0 : 5);\n";
export const mended = replace("total > 50", "total >= 50");

export const filesWith = (sources) => ({
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "README.md": "# Shop\n\nOrders of 50 or more ship free.\n",
  ...sources,
});

export const testOf = (path, first = "") => `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { shipping } from "../${path}";
test("50 ships free", () => { ${first} assert.equal(shipping(50), 0); });
`;

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export function cloneOf(origin, ...options) {
  const dir = join(tempFolder(), "clone");
  git(origin, "clone", "-q", ...options, `file://${origin}`, dir);
  return dir;
}

export const contextOf = (dir) => openContext(dir, { sandbox });

/** The files in units, and why each other one is skipped. */
export async function surveyed(dir) {
  const { units, skipped } = await surveyProject(await contextOf(dir));
  return {
    read: units.flatMap(({ files }) => files),
    skipped: Object.fromEntries(skipped.map(({ path, reason }) => [path, reason])),
  };
}

/** Audits with a model that finds the bug at `path`, and returns each bug's file and verdict. */
export async function audited(dir, path, edits, output = "quality") {
  const { report } = BUGS.shipping;
  await finishAudit(dir, {
    bugs: [{ report: { ...report, location: { ...report.location, path } }, edits }],
  });
  const { records } = JSON.parse(readFileSync(join(dir, output, "bugs_manifest.json"), "utf8"));
  return records.map(({ file, verdict }) => `${file} ${verdict}`);
}

export const gated = async (dir, rerun = true) => (await gate(await contextOf(dir), { rerun })).verdict;

export const fixed = async (dir) => fix(await contextOf(dir), { ids: [] });

export const changedOn = (dir, branch) =>
  git(dir, "diff", "-z", "--name-only", "HEAD", branch).split("\0").filter(Boolean);

/** Starts a run and approves its goals, which makes its branch. */
export async function developed(dir) {
  const run = await Run.start(dir, { route: "quick" });
  await run.advance();
  await run.decide("approve", "", { before: "questions" });
  return { branch: `qrspi/${run.slug}/main`, goals: `docs/qrspi/${run.id}/goals.md` };
}
