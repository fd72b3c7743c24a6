import { posix } from "node:path";
import type { StoredClaim } from "../../records/receipt.ts";
import type { Seed } from "../../records/seed.ts";

/** The playbook marks each regression test as skipped or expected to fail. These are added lines of a patch. */
const GUARD_LINE =
  /^\+\s*(@(unittest\.)?(expectedFailure|skip)\b|@pytest\.mark\.(xfail|skip)\b|t\.Skipf?\(|@(Disabled|Ignore)\b|#\[ignore\b)/;
const GUARDED_CALL = /^(\+\s*(?:test|it|describe))\.(?:skip|failing|fails|todo)\(/;
const LAST_BREAKS = /(?<!\n)\n+$/;

const OWN_NAMES: [RegExp, (id: string, ending: string) => string][] = [
  [/\.py$/, (id) => `test_${id}.py`],
  [/\.go$/, (id) => `${id}_test.go`],
  [/\.[cm]?[jt]sx?$/, (id, ending) => `${id}.test${ending}`],
];

/** A seed's patches, as a claim that can be tried. */
export function oldClaim({ id, test, fix }: Seed): StoredClaim | undefined {
  if (!test || !id) return undefined;
  return { test: recounted(renamed(unguarded(test), id)), fix: fix && recounted(fix), symptom: "failure" };
}

/** Models wrote these patches by hand, and often miscounted a hunk's lines. */
function recounted(patch: string): string {
  const parts = `${patch.replace(LAST_BREAKS, "")}\n`.split(/^(?=@@ |diff --git |--- .*\n\+\+\+ )/m);
  const mended = parts.map((part) => {
    const [, from, to, rest, body] =
      part.match(/^@@ -(\d+)(?!\d)\S* \+(\d+)(?!\d)\S* @@([^\n]*\n)(.*)$/s) ?? [];
    if (body === undefined) return part;
    const lines = body.replace(LAST_BREAKS, "").split("\n");
    const without = (sign: string): number =>
      lines.filter((line) => line[0] !== sign && line[0] !== "\\").length;
    return `@@ -${from},${without("+")} +${to},${without("-")} @@${rest}${lines.join("\n")}\n`;
  });
  return mended.join("");
}

/** A guard, which may run over several lines, becomes blank ones. */
export function unguarded(patch: string): string {
  let depth = 0;
  const lines = patch.split("\n").map((line) => {
    if (!line.startsWith("+") || (depth === 0 && !GUARD_LINE.test(line)))
      return line.replace(GUARDED_CALL, "$1(");
    const bare = line.replace(/"[^"]*"|'[^']*'/g, "");
    depth = Math.max(depth + bare.split("(").length - bare.split(")").length, 0);
    return "+";
  });
  return lines.join("\n");
}

/** Every bug's patch creates the same `test_regression` file, which the project may have by now. */
function renamed(patch: string, id: string): string {
  const path = patch.match(/^--- \/dev\/null.*\n\+\+\+ b\/((?:\S+\/)?test_regression\.\w+)$/m)?.[1];
  const name = path && OWN_NAMES.find(([ending]) => ending.test(path))?.[1];
  if (!path || !name) return patch;
  const own = posix.join(posix.dirname(path), name(id.toLowerCase().replace("-", "_"), posix.extname(path)));
  return patch.replace(/^(diff --git|\+\+\+) .*/gm, (header) => header.replaceAll(path, own));
}

/** The lines that a patch removes or replaces. */
export const removedBy = (patch = ""): string[] =>
  [...patch.matchAll(/^-(?!-- )(.*\w.*)/gm)].map(([, line = ""]) => line.trim());
