import { type Artifact, OUTPUT } from "../../records/audit.ts";
import { unique } from "../../records/collections.ts";
import { decodeText } from "../../records/text.ts";
import { peek, writeOutput } from "./folder.ts";

const OURS = [
  `/${OUTPUT.store}/`,
  `/${OUTPUT.private}/`,
  `/${OUTPUT.localRecord}`,
  `/${OUTPUT.runs}/`,
  `/${OUTPUT.edited}/`,
  `/${OUTPUT.generated}/`,
  `/${OUTPUT.journal}`,
  `/${OUTPUT.progress}`,
  `/${OUTPUT.report}*`,
  "/CANDIDATES.md",
  "/TDD_TRACEABILITY.md",
  "/challenge/",
  "/logs/",
  "/pull-requests/",
  "/writeups/",
  "/results/*.log",
  "/results/gate-report-*",
  "/results/recheck-*",
  "/results/run-*",
  "/results/tdd-results.json",
  // What a killed write leaves behind: the file's name and a number.
  "*.[0-9]*[0-9]",
  // The project's own rules might hide these.
  "!/patches/*.patch",
  "!/.gitattributes",
  "!/.gitignore",
];
const START = "# Written by proofbook. Rules of your own go below its last line, and are kept.";
const END = "# End of proofbook's rules.";

/** Names stay on the list after their audit, because another clone may still hold those files. */
export function ignoredArtifacts(artifacts: Record<string, Artifact>, earlier: string[]): string[] {
  const paths = Object.keys(artifacts);
  const committed = paths.filter((path) => artifacts[path]?.committed);
  const covers = (name: string): boolean =>
    committed.some((path) => path === name || (name.endsWith("/") && path.startsWith(name)));
  const names = paths.map((path) => {
    const folder = path.slice(0, path.indexOf("/") + 1);
    return ["", "results/", "patches/"].includes(folder) || covers(folder) ? path : folder;
  });
  return unique([...earlier, ...names])
    .filter((name) => !covers(name))
    .sort();
}

/** Comes before any other write, so that git never sees a private file. */
export function writeGitSettings(outputDir: string, ignored: string[]): void {
  const rules = [...OURS, ...ignored.map((name) => `/${name.replace(/[\\*?[\] ]/g, "\\$&")}`)];
  const before = decodeText(peek(outputDir, ".gitignore") ?? Buffer.alloc(0));
  const known = new Set([START, END, "", ...rules]);
  const [, ours = ""] = before.match(/^# Written by proofbook\.(.*?)^# End of proofbook's rules\./ms) ?? [];
  // An artifact that is now committed must lose its rule. Any other line is a person's.
  const theirs = before.split("\n").filter((line) => !known.has(line) && !ours.includes(`\n${line}\n`));
  const text = `${[START, ...rules, END, ...theirs].join("\n")}\n`;
  if (text !== before) writeOutput(outputDir, ".gitignore", text);
  // Patches must keep their line endings, and two branches may each add a run.
  if (!peek(outputDir, ".gitattributes"))
    writeOutput(outputDir, ".gitattributes", `* -text\n/${OUTPUT.runIndex} merge=union\n`);
}
