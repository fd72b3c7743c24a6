import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { groupBy, sum, unique } from "../../../records/collections.ts";
import type { Span } from "../../../records/survey.ts";
import { count } from "../../../records/text.ts";
import type { AuditPage, ShownBug } from "../page-data.ts";
import { hrefOf } from "./route.ts";
import { Empty, Fold, figure, Portions, SEVERITIES } from "./widgets.tsx";

/** Some lines, and what the audit did with them. */
interface Stretch extends Span {
  state: "read" | "unread" | "unreached";
}

interface File {
  path: string;
  length: number;
  spans: Stretch[];
  bugs: ShownBug[];
}

const OPEN_FOLDERS = 8;

const linesIn = ({ start, end }: Span): number => end - start + 1;

export const stretchesOf = (units: AuditPage["units"]): Stretch[] =>
  units.flatMap(({ spans, read, out_of_scope }) =>
    spans.map((span): Stretch => ({ ...span, state: read ? "read" : out_of_scope ? "unreached" : "unread" })),
  );

export const linesThatAre = (wanted: Stretch["state"], stretches: Stretch[]): number =>
  sum(stretches.filter(({ state }) => state === wanted).map(linesIn));

const bugsIn = (files: File[]): number => sum(files.map(({ bugs }) => bugs.length));
const percent = (part: number, whole: number): string => `${(100 * part) / whole}%`;

function filesOf({ units, bugs }: AuditPage): File[] {
  const spans = groupBy(stretchesOf(units), ({ path }) => path);
  const open = groupBy(
    bugs.filter(({ isOpen }) => isOpen),
    ({ file }) => file,
  );
  return unique([...spans.keys(), ...open.keys()])
    .map((path) => {
      const file = { path, spans: spans.get(path) ?? [], bugs: open.get(path) ?? [] };
      return {
        ...file,
        length: Math.max(1, ...file.spans.map(({ end }) => end), ...file.bugs.map(({ line }) => line)),
      };
    })
    .sort((a, b) => b.bugs.length - a.bugs.length || b.length - a.length);
}

export function CodeMap({ page }: { page: AuditPage }): JSX.Element {
  const files = useMemo(() => filesOf(page), [page]);
  const longest = files.reduce((most, { length }) => Math.max(most, length), 1);
  const folders = [...groupBy(files, ({ path }) => path.slice(0, path.lastIndexOf("/") + 1))];
  const first = new Set(folders.sort(([, a], [, b]) => bugsIn(b) - bugsIn(a)).slice(0, OPEN_FOLDERS));
  return (
    <div class="sheet map">
      <h1>Code map</h1>
      <p class="subtitle">
        A bar for each file, as long as the file, with a mark at the line of each open bug.
      </p>
      <p class="legend">
        <span>
          <span class="swatch read" />
          read
        </span>
        <span>
          <span class="swatch unread" />
          not read
        </span>
        {page.run.since && (
          <span>
            <span class="swatch unreached" />
            outside the change
          </span>
        )}
        {Object.values(SEVERITIES).map(({ label, tone }) => (
          <span key={label}>
            <span class={`dot ${tone}`} />
            {label.toLowerCase()}
          </span>
        ))}
      </p>
      {files.length === 0 && <Empty>The audit has no product code to show.</Empty>}
      <Portions
        items={folders}
        size={100}
        row={(entry) => {
          const [folder, inside] = entry;
          return (
            <Fold key={folder} open={first.has(entry)} title={folderTitle(folder, inside)}>
              <Portions items={inside} size={100} row={(file) => strip(file, folder, longest)} />
            </Fold>
          );
        }}
      />
      {page.skipped.length > 0 && (
        <section>
          <h2>Skipped</h2>
          <Portions
            items={page.skipped}
            size={50}
            row={({ place, reason }) => (
              <p class="remark">
                <code>{place}</code> {reason}
              </p>
            )}
          />
        </section>
      )}
    </div>
  );
}

function folderTitle(folder: string, files: File[]): JSX.Element {
  const spans = files.flatMap((file) => file.spans);
  const read = linesThatAre("read", spans);
  return (
    <>
      <code>{folder || "./"}</code>{" "}
      <span class="remark">
        {count(files.length, "file")} · {figure(read)} of {figure(sum(spans.map(linesIn)))} lines read ·{" "}
        {count(bugsIn(files), "bug")}
      </span>
    </>
  );
}

function strip({ path, length, spans, bugs }: File, folder: string, longest: number): JSX.Element {
  const read = linesThatAre("read", spans);
  const unread = linesThatAre("unreached", spans) === length ? "outside the change" : "not read";
  return (
    <div class="strip" key={path}>
      <code>{path.slice(folder.length)}</code>
      <div>
        <div class="track" style={{ width: percent(length, longest) }}>
          {spans.map((span) => (
            <span
              key={span.start}
              class={span.state}
              style={{ left: percent(span.start - 1, length), width: percent(linesIn(span), length) }}
            />
          ))}
          {bugs.toReversed().map(({ id, line, title, severity }) => (
            // biome-ignore lint/a11y/useAnchorContent: it has a label
            <a
              key={id}
              class={`pin ${SEVERITIES[severity].tone}`}
              style={{ left: percent(line - 0.5, length) }}
              href={hrefOf({ view: "bugs", item: id, query: { file: path } })}
              title={`${id}, line ${line}: ${title}`}
              aria-label={`${id}, line ${line}: ${title}`}
              tabIndex={-1}
            />
          ))}
        </div>
      </div>
      <span class="remark">
        {read === 0
          ? unread
          : read < length
            ? `${figure(read)} of ${figure(length)} read`
            : count(length, "line")}
      </span>
      <span>
        {bugs.length > 0 && (
          <a href={hrefOf({ view: "bugs", query: { file: path } })}>{count(bugs.length, "bug")}</a>
        )}
      </span>
    </div>
  );
}
