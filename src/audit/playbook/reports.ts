import { posix } from "node:path";
import { z } from "zod";
import { Severity } from "../../records/bug.ts";
import { groupBy, uniqueBy } from "../../records/collections.ts";
import type { Seed } from "../../records/seed.ts";
import { clip, oneLine } from "../../records/text.ts";
import { MARKDOWN_LIMIT } from "../../survey/documents/formats.ts";
import { type Entry, entriesOf, field, normalId } from "./entries.ts";
import type { PlaybookFolder } from "./folder.ts";

export type Report = Omit<Seed, "id" | "fingerprint">;

/** Models wrote these manifests, so any field may be absent or of another type. */
const Records = z.array(z.record(z.string(), z.unknown()));
const Manifest = z.union([
  Records,
  ...["records", "bugs", "requirements"].map((name) =>
    z.object({ [name]: Records }).transform((manifest) => manifest[name] ?? []),
  ),
]);

const DISMISSING =
  /^\W*(mis-?read|deferred|dismissed|rejected|false[ -]positive|won'?t[ -]?fix|not[ -]a[ -]bug)/i;
/** Nobody decided against what is under such a heading; it only was not confirmed. */
const MERELY_PUT_BY = /^(?!.*(dismissed|rejected|false pos|deferred)).*(demoted|not bugs|not tracked)/i;
const PLACE = /((?:[\w@.-]+[/\\])*[\w@-][\w@.-]*\.[a-z]\w*)(?:`?(?::~?|#L|,? lines? )(\d{1,7}))?/gi;
/** Too long to be one, and costly to search. */
const NO_PATH = /(?<![\w@./\\-])[\w@./\\-]{200,}/g;
const LONGEST_TEXT = 4000;

/** The records of a manifest, with only their text fields. A damaged one is noted in `problems`. */
export function manifestRecords(
  folder: PlaybookFolder,
  path: string,
  problems: string[],
): Record<string, string | undefined>[] {
  const text = folder.read(path);
  try {
    return Manifest.parse(JSON.parse(text ?? "[]")).map((record) =>
      Object.fromEntries(
        Object.entries(record).flatMap(([name, value]) =>
          typeof value === "object" ? [] : [[name, String(value)]],
        ),
      ),
    );
  } catch {
    problems.push(`${folder.find(path)} is not a manifest that can be read.`);
    return [];
  }
}

function readReport(folder: PlaybookFolder, path: string, problems: string[]): string | undefined {
  const [found, text] = [folder.find(path), folder.read(path)];
  if (!found || (text !== undefined && text.length <= MARKDOWN_LIMIT)) return text;
  problems.push(`${found} was not read: it is over ${MARKDOWN_LIMIT >> 20} MB, or a link out of its folder.`);
  return undefined;
}

/** All that one run of the playbook says about each of its findings. `run` is its folder. */
export function reportsOf(folder: PlaybookFolder, run: string, problems: string[]): Report[] {
  const read = (path: string): string | undefined => readReport(folder, posix.join(run, path), problems);
  const asEntry = (record: Record<string, string | undefined>): Entry => ({
    id: record.id ? normalId(record.id) : null,
    title: record.title ?? "",
    text: Object.entries(record)
      .map(([name, value = ""]) => `**${name.replaceAll("_", " ")}:** ${oneLine(value)}`)
      .join("\n\n"),
  });
  const filesIn = (subfolder: string): string[] =>
    folder.plainPaths.filter((path) => posix.dirname(path) === posix.join(run, subfolder));
  const writeups = filesIn("writeups").flatMap((path): Entry[] => {
    const id = posix.basename(path).match(/^(bug-\w+)\.md$/)?.[1];
    const text = readReport(folder, path, problems) ?? "";
    return id
      ? [{ id: normalId(id), title: entriesOf(text)[0]?.title.replace(/^writeup\W*/i, "") ?? "", text }]
      : [];
  });
  const demoted = entriesOf(read("EXPLORATION_MERGED.md") ?? read("EXPLORATION.md") ?? "");
  const entries = [
    ...entriesOf(read("BUGS.md") ?? ""),
    ...manifestRecords(folder, posix.join(run, "bugs_manifest.json"), problems).map(asEntry),
    ...writeups,
    ...demoted.filter(({ id }) => id?.startsWith("DC-")),
  ];

  const asNamed = run && posix.dirname(folder.find(`${run}/BUGS.md`) ?? `${run}/.`);
  const byId = (subfolder: string): Map<string, string[]> =>
    groupBy(filesIn(subfolder), (path) => normalId(posix.basename(path).match(/^bug-[a-z]*\d+/)?.[0] ?? ""));
  const [patches, challenges] = [byId("patches"), byId("challenge")];
  const textOf = (paths: string[] = [], name = /./): string | undefined => {
    const path = paths.find((candidate) => name.test(posix.basename(candidate)));
    return path && folder.read(path);
  };
  return [...groupBy(entries, (entry) => entry.id ?? entry).values()].flatMap((accounts) => {
    const id = accounts[0]?.id ?? null;
    const standing = id?.startsWith("DC-")
      ? demotionOf(accounts)
      : dismissalOf(accounts, id ? textOf(challenges.get(id)) : undefined);
    const own = id ? patches.get(id) : [];
    const [test, fix] = [textOf(own, /(test|regression)\.patch$/), textOf(own, /fix\.patch$/)];
    return standing ? [{ old_id: id, run: asNamed, ...describe(accounts, fix), test, fix, ...standing }] : [];
  });
}

type Standing = Pick<Seed, "status" | "reason">;

const firstField = (accounts: Entry[], ...labels: RegExp[]): string | undefined =>
  labels.flatMap((label) => accounts.flatMap(({ text }) => field(text, label) ?? []))[0];

function describe(
  accounts: Entry[],
  fix = "",
): Pick<Seed, "title" | "severity" | "places" | "expected" | "actual" | "reproduction"> {
  const get = (...labels: RegExp[]): string | undefined => firstField(accounts, ...labels);
  const whole = accounts.find(({ text }) => text)?.text ?? "";
  const actual = get(/^actual/i, /^code behaviou?r/i, /^(description|problem|divergence|summary)/i) ?? whole;
  const [titled] = accounts.filter(({ title, text }) => title.trim() && !text.includes(`${title} |`));
  const title = get(/^title$/i) ?? titled?.title ?? (accounts.find((entry) => entry.title)?.title || actual);
  const patched = [...fix.matchAll(/^--- a\/(.+)\n.*\n@@ -(\d+)/gm)].map(
    ([, path, line]) => `${path}:${line}`,
  );
  const file = get(/^(files?\b|(code )?location|where)/i);
  const named = [file && `${file}:${get(/^line/i) ?? ""}`, ...patched, title, actual, whole].join("\n");
  const places = [
    ...clip(named, 4 * LONGEST_TEXT)
      .replace(NO_PATH, "")
      .matchAll(PLACE),
  ].map(([, path = "", line = "1"]) => ({
    path: path.replaceAll("\\", "/").replace(/^\.\//, ""),
    line: Number(line),
  }));
  const severity = get(/^severity/i)?.match(/critical|high|medium|low/i)?.[0] ?? "MEDIUM";
  return {
    title: oneLine(title).slice(0, 200) || "Untitled",
    severity: Severity.catch("HIGH").parse(severity.toUpperCase()),
    places: uniqueBy(places, ({ path }) => path).slice(0, 8),
    expected: clip(get(/^expected/i, /^documented intent/i, /^spec basis/i) ?? "Not recorded.", LONGEST_TEXT),
    actual: clip(actual, LONGEST_TEXT),
    // The whole report, which the author of a test will want.
    reproduction: clip(whole, LONGEST_TEXT),
  };
}

/** One account that dismisses a bug is enough: a person may have edited only that file. */
function dismissalOf(accounts: Entry[], challenge = ""): Standing {
  const dismissed = (how: string, why = ""): Standing => ({
    status: "dismissed",
    reason: clip(oneLine(why ? `${how}: ${why}` : how), 1000),
  });
  const rationale = firstField(accounts, /^(disposition rationale|dismissal reason|rationale|reason)/i);
  for (const { text, title, setAsideBy } of accounts) {
    if (setAsideBy) {
      const standing = dismissed(setAsideBy, rationale ?? text);
      return MERELY_PUT_BY.test(setAsideBy) ? { ...standing, status: "demoted" } : standing;
    }
    // A TDD verdict of "deferred" only means that no test could be run.
    const verdict = field(text, /^(challenge )?verdict$/i)?.replace(/^\W*deferred/i, "");
    const marks = [field(text, /^disposition$/i), field(text, /^(closure )?status$/i), verdict];
    const mark = [...marks, title.match(/[[(]([\w' -]+)[\])]\W{0,20}$/)?.[1]].find((word) =>
      DISMISSING.test(word ?? ""),
    );
    if (mark) return dismissed(mark, rationale);
  }
  const ruling = [...challenge.matchAll(/verdict\W{1,8}(confirmed|downgraded|rejected)\b/gi)].at(-1);
  if (ruling?.[1]?.toUpperCase() !== "REJECTED") return { status: "open", reason: "" };
  return dismissed(
    "Rejected by the challenge gate",
    challenge.slice(ruling.index + ruling[0].length).replace(/^\W+/, ""),
  );
}

/** Undefined for a candidate that went on to become a bug. */
function demotionOf(accounts: Entry[]): Standing | undefined {
  const written = firstField(accounts, /^status/i) ?? "";
  const status = written.match(/RE-PROMOTED|FALSE POSITIVE|DEMOTED/g)?.at(-1) ?? written;
  if (/^\W*re-promoted/i.test(status)) return undefined;
  const reason = firstField(accounts, /^dismissal reason/i) ?? oneLine(accounts[0]?.text ?? "");
  return { status: DISMISSING.test(status) ? "dismissed" : "demoted", reason: clip(reason, 1000) };
}
