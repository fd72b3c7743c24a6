// One real audit, whose result is then published again with what the later stages add. Each test works on a copy.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AuditSession } from "../../src/app/audit/session.ts";
import { openContext } from "../../src/app/context.ts";
import { decideBug } from "../../src/app/results/dispositions.ts";
import { gate } from "../../src/app/results/gate.ts";
import { announce, publish } from "../../src/audit/results/publish.ts";
import { inheritance } from "../../src/audit/results/read.ts";
import type { AuditResult } from "../../src/records/audit.ts";
import { sha256 } from "../../src/records/hash.ts";
import { sandbox } from "./needs.ts";
import { commit, git, tempFolder } from "./project.ts";
import { BUGS, finishAudit, makeShop, shopFiles } from "./shop.ts";

export const [SHIPPING, SLUG] = ["BUG-001", "BUG-002"];
export let audited: string;
export let result: AuditResult;

export async function auditOnce() {
  audited = makeShop();
  ({ result } = (await finishAudit(audited, { bugs: [BUGS.shipping, BUGS.slug] })).pass);
}

export const open = (dir) => openContext(dir, { sandbox });
export const read = (dir, path) => readFileSync(join(dir, "quality", path), "utf8");
export const has = (dir, path) => existsSync(join(dir, "quality", path));
export const decide = async (dir, id, choice, reason) => decideBug(await open(dir), { id, choice, reason });
export const check = async (dir, rerun = false) => gate(await open(dir), { rerun });
export const said = ({ checks }, wanted) =>
  checks.filter(({ status }) => status === wanted).map(({ message }) => message);

export function clone(origin) {
  commit(origin, "Add the results");
  const dir = join(tempFolder(), "clone");
  git(origin, "clone", "-q", origin, dir);
  return dir;
}

export function copy({ withResults }) {
  const dir = tempFolder();
  cpSync(audited, dir, { recursive: true, filter: (path) => withResults || !path.endsWith("/quality") });
  return dir;
}

let runs = 0;
/** Publishes the audit's result as a new run's, with some fields of its bugs, or of itself, changed. */
export async function publishIn(dir, { bugs = {}, plan = {}, ...changes } = {}) {
  const context = await open(dir);
  const tree = await context.snapshots.take();
  const run = {
    ...result.run,
    ...plan,
    id: `run-${++runs}`,
    snapshot: { tree, commit: git(dir, "rev-parse", "HEAD").trim() },
    ...inheritance(context.outputDir),
  };
  const evidence = result.bugs
    .filter(({ bug }) => bugs[bug.id] !== null)
    .map(({ bug, claim, receipt }) => ({
      bug: { ...bug, ...bugs[bug.id] },
      claim,
      receipt: { ...receipt, tree },
    }));
  announce(context.outputDir, run);
  await new AuditSession(context, run, {}).passOf(
    (audit) => publish(audit, { ...result, run, bugs: evidence, ...changes }),
    { runsTests: false },
  );
  return dir;
}
export const published = (changes) => publishIn(copy({ withResults: false }), changes);

/** The names and contents of all that `git add` would take. */
export function whatGitWouldTake(dir) {
  const paths = git(dir, "ls-files", "-co", "--exclude-standard", "quality").trim().split("\n");
  return paths
    .map((path) => `${path}\n${existsSync(join(dir, path)) ? readFileSync(join(dir, path)) : ""}`)
    .join("\n");
}

export const candidate = (changes) => ({
  ...BUGS.last.report,
  ...{
    fingerprint: "f",
    source: "explore",
    security: false,
    requirement: null,
    status: "withdrawn",
    reason: "No.",
  },
  ...changes,
});

export const requirements = (citation = {}) => ({
  "requirements_manifest.json": {
    committed: true,
    text: JSON.stringify({
      records: [
        {
          ...{
            id: "REQ-001",
            title: "Free shipping",
            description: "",
            implementation_note: "",
            fingerprint: "r",
          },
          ...{ conditions: [], alternative_paths: [], references: [], use_cases: [], constraints: [] },
          ...{
            specificity: "specific",
            category: null,
            source_type: "docs-derived",
            functional_section: "Cart",
          },
          tier: 1,
          citation: {
            ...{ document: "README.md", document_sha256: sha256(shopFiles["README.md"]) },
            ...{ line: 3, citation_excerpt: "Orders of 50 or more\nship free.", ...citation },
          },
        },
      ],
    }),
  },
});

export const contradiction = (changes = {}) => ({
  ...result.bugs[0].bug,
  ...{
    id: "BUG-003",
    fingerprint: "c",
    title: "Two rules",
    verdict: "inspected",
    divergence_type: "internal-prose",
  },
  ...{ file: "README.md", line: 6, quote: "gives the final item", disposition: "spec-fix", fix_type: "spec" },
  spec_change: { path: "README.md", before: "the final item", after: "the last item" },
  ...changes,
});
