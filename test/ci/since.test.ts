import { join, parse } from "node:path";
import { expect, test } from "vitest";
import { failOn } from "../../src/app/audit/fail-on.ts";
import { openContext } from "../../src/app/context.ts";
import { decideBug } from "../../src/app/results/dispositions.ts";
import { gate } from "../../src/app/results/gate.ts";
import { report } from "../../src/app/results/report.ts";
import { surveyProject } from "../../src/app/survey.ts";
import { readRecord, sealed } from "../../src/audit/results/folder.ts";
import { findBase, readChange } from "../../src/audit/since/change.ts";
import { selectUnits } from "../../src/audit/since/select.ts";
import { sha256 } from "../../src/records/hash.ts";
import { proofbook } from "../support/cli.ts";
import { sandbox } from "../support/needs.ts";
import { commit, git, makeProject, replace, tempFolder, write } from "../support/project.ts";
import { BUGS, manifestOf, shopFiles, startAudit } from "../support/shop.ts";
import { asSecurity, auditFor, readResult } from "./support.ts";

const padding = "// Padding.\n".repeat(400);
const unit = (text) => `${text}\n${padding}`;

/** Makes the function that names the units which some edits to these files reach. */
function reachIn(files) {
  const dir = makeProject(files);
  return async (edits) => {
    git(dir, "checkout", "-q", ".");
    write(dir, edits);
    const context = await openContext(dir, {});
    const { snapshots, project } = context;
    const tree = await snapshots.take();
    const change = await readChange(snapshots, await findBase(project, "main"), tree);
    const texts = await snapshots.readFiles(tree, Object.keys(files));
    const read = (path) => texts.get(path)?.toString();
    const units = selectUnits(await surveyProject(context), change, { read, readDocument: read });
    return units
      .map(({ id }) => parse(id).name)
      .sort()
      .join(" ");
  };
}

test("a change reaches its own unit, the users of what changed, and the subjects of changed passages", async () => {
  const files = {
    "README.md": "# Money\n\n`round` rounds.\n\n# Mail\n\nPostage is charged by the envelope.\n",
    "src/money.js": unit(
      "export const RATE = 2;\n\nexport function round(n) {\n  return n;\n}\n\nexport function floor(n) {\n  return n | 0;\n}",
    ),
    "src/index.js": unit('export * from "./money.js";'),
    "src/rounds.js": unit('import { round } from "./index.js";'),
    "src/floors.js": unit('import { floor, RATE } from "./money.js";'),
    "src/stranger.js": unit("const postage = (envelope) => Math.round(envelope);"),
    "src/parse.js": unit("export default function parse(text) {\n  return text;\n}"),
    "src/reads.js": unit('import read from "./parse.js";'),
  };
  const reached = reachIn(files);
  expect(await reached({ "src/money.js": replace("  return n;\n", "") })).toBe("money rounds");
  expect(await reached({ "src/money.js": replace("= 2", "= 3") })).toBe("floors money");
  expect(await reached({ "src/parse.js": replace("return text", "return 1") })).toBe("parse reads");
  expect(await reached({ "src/money.js": null })).toBe("floors");
  expect(await reached({ "README.md": replace("rounds.", "rounds up.") })).toBe("money");
  expect(await reached({ "README.md": replace("charged", "paid") })).toBe("stranger");
  expect(await reached({ "src/money.js": (text) => text.replaceAll("\n", "\r\n") })).toBe("");
});

test("in Go, a change reaches its package and those that use it, the module's root too", async () => {
  const reached = reachIn({
    "go.mod": "module example.com/shop/v2\n",
    "money.go": unit(
      "package shop\n\nconst Rate int = 2\n\nconst (\n\tSmall = 10\n\tLarge = 20\n)\n\nfunc Round(n int) int {\n\treturn n\n}",
    ),
    "mate.go": unit("package shop\n\nfunc twice() int { return Round(Large) }"),
    "cmd/till.go": unit('package main\n\nimport "example.com/shop/v2"\n\nvar due = shop.Round(shop.Rate)'),
    "post/stamp.go": unit("package post\n\nfunc (l Letter) Weigh() int {\n\treturn 1\n}"),
    "cmd/mail.go": unit('package main\n\nimport p "example.com/shop/v2/post"\n\nvar w = p.Letter{}.Weigh()'),
    "other/stranger.go": unit('package other\n\nimport "math"\n\nvar n = math.Round(1)'),
  });
  expect(await reached({ "money.go": replace("return n", "return -n") })).toBe("mate money till");
  expect(await reached({ "money.go": replace("int = 2", "int = 3") })).toBe("money till");
  expect(await reached({ "money.go": replace("= 20", "= 30") })).toBe("mate money");
  expect(await reached({ "post/stamp.go": replace("return 1", "return 2") })).toBe("mail stamp");
  expect(await reached({ "money.go": null })).toBe("mate till");
});

test("in Java, a change reaches its package and those that import it, by name or by wildcard", async () => {
  const root = "src/main/java/com/shop";
  const money = `${root}/cash/Money.java`;
  const user = (name, header, use) => ({
    [`${root}/${name}.java`]: unit(
      `package com.shop.${parse(name).dir};\n${header}\nclass ${parse(name).name} {\n  int due() { return ${use}; }\n}`,
    ),
  });
  const reached = reachIn({
    [money]: unit(
      "package com.shop.cash;\n\npublic class Money {\n  public static final int RATE = 2;\n\n  public static int round(int n) {\n    return n;\n  }\n}",
    ),
    ...user("cash/Mate", "", "Money.round(1)"),
    ...user("till/Named", "import com.shop.cash.Money;", "Money.round(1)"),
    ...user("web/Wild", "import com.shop.cash.*;", "Money.round(1)"),
    ...user("tax/Rated", "import static com.shop.cash.Money.RATE;", "RATE"),
    ...user("post/Stranger", "", "Math.round(1f)"),
  });
  expect(await reached({ [money]: replace("return n", "return -n") })).toBe("Mate Money Named Wild");
  expect(await reached({ [money]: replace("= 2", "= 3") })).toContain("Rated");
  expect(await reached({ [money]: null })).toBe("Mate Named Rated Wild");
});

test("a change reaches the skill whose file it edits or deletes, and the others keep their contradictions", async () => {
  const dir = makeProject({
    "a/SKILL.md": "# A\n\nSee [the limits](limits.md).\n",
    "a/limits.md": "# Limits\n",
    "b/SKILL.md": "# B\n\nSee [the rules](rules.md).\n",
  });
  await startAudit(dir, { overrides: { agent: "none", sandbox } });
  write(dir, { "a/limits.md": null });
  await startAudit(dir, { since: "main", overrides: { agent: "none", sandbox } });
  expect(manifestOf(dir).map(({ id, file }) => `${id} ${file}`)).toEqual([
    "BUG-002 a/SKILL.md",
    "BUG-001 b/SKILL.md",
  ]);

  write(dir, { "a/limits.md": "# Limits\n\nThree.\n" });
  const { orders } = (await startAudit(dir, { since: "main" })).status;
  expect(orders.map(({ title }) => title)).toEqual([expect.stringContaining("a/SKILL.md")]);
});

test("a missing ref and a shallow clone each get their remedy", async () => {
  const origin = makeProject({ "a.js": "" });
  git(origin, "checkout", "-qb", "feature");
  commit(origin, "More");
  const dir = join(tempFolder(), "clone");
  git(origin, "clone", "-q", "--depth=1", "--no-single-branch", `file://${origin}`, dir);
  await expect(startAudit(dir, { since: "main" })).rejects.toThrow("Use --since origin/main");
  await expect(startAudit(dir, { since: "origin/main" })).rejects.toThrow("git fetch --unshallow");
  await expect(startAudit(origin, { since: "--all" })).rejects.toThrow('no commit "--all"');
  expect(git(dir, "status", "--porcelain", "--ignored")).toBe("");
});

test("the audit of a subproject's change keeps what was known, fails only for what is new, and is no full audit", async () => {
  const origin = makeProject(
    Object.fromEntries(Object.entries(shopFiles).map(([path, text]) => [`my shop/${path}`, text])),
  );
  const shop = join(origin, "my shop");
  await auditFor(shop, [BUGS.shipping]);
  // As a standard audit leaves it.
  const { seal: _seal, ...record } = readRecord(join(shop, "quality"));
  const artifacts = { ...record.artifacts, "REQUIREMENTS.md": sha256("# All of them\n") };
  write(shop, {
    "quality/REQUIREMENTS.md": "# All of them\n",
    "quality/audit.json": JSON.stringify(sealed({ ...record, artifacts })),
  });
  commit(origin, "Audit");
  const clone = join(tempFolder(), "clone");
  git(origin, "clone", "-q", origin, clone);
  const dir = join(clone, "my shop");
  const context = () => openContext(dir, {});
  const request = { since: "origin/main" };
  commit(dir, "Change", { "src/text.js": replace("toLowerCase()", "trim().toLowerCase()") });

  expect((await failOn(await startAudit(dir, request), "LOW")).exitCode).toBe(3);
  const audited = await auditFor(dir, [BUGS.last, asSecurity(BUGS.slug)], request);
  expect(audited.asked.filter((title) => title.startsWith("Read"))).toEqual(["Read src/text.js"]);
  expect(git(dir, "diff", "--name-only", "--diff-filter=D")).toBe("");
  expect(readRecord(join(dir, "quality")).artifacts).toEqual(artifacts);
  expect(readResult(dir, "BUGS.md")).toMatch(/read 1 of 2 units.*not a full audit.*An order of 50/s);
  const { verdict, checks } = await gate(await context(), {});
  expect([verdict, checks[0].message]).toEqual(["unfinished", expect.stringContaining("Only the change")]);

  // BUG-001 is HIGH, and old.
  expect(await failOn(audited, "HIGH")).toMatchObject({ exitCode: 0 });
  commit(dir, "Audit the change");
  const again = await proofbook(dir, ["audit", "--since", "origin/main", "--fail-on", "medium", "--json"]);
  expect([again.code, again.json.failOn.bugs]).toEqual([1, ["BUG-002"]]);

  const [sarif, markdown] = [
    await report(await context(), { format: "sarif" }),
    await report(await context(), { format: "markdown" }),
  ];
  expect(markdown.text).toMatch(
    /1 new bug.*BUG-002 \(new\).*1 earlier bug.*my shop\/src\/cart.js:1.*out of scope/s,
  );
  expect(sarif.text + markdown.text).not.toMatch(/first space|replaceAll|Slugs/);
  const [result] = JSON.parse(sarif.text).runs[0].results;
  expect(result.fixes[0].artifactChanges[0].artifactLocation.uri).toBe("my%20shop/src/cart.js");

  await decideBug(await context(), { id: "BUG-002", choice: "deferred" });
  expect(await failOn(audited, "LOW")).toMatchObject({ exitCode: 0 });
  const full = await startAudit(dir);
  expect(full.status.orders.map(({ title }) => title)).toEqual(["Read src/cart.js"]);
});
