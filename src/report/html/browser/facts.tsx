import type { ComponentChildren, JSX } from "preact";
import type { Summary } from "../../../records/audit.ts";
import type { Severity } from "../../../records/bug.ts";
import { unique } from "../../../records/collections.ts";
import { count, listSome } from "../../../records/text.ts";
import type { AuditPage } from "../page-data.ts";
import { linesThatAre, stretchesOf } from "./code-map.tsx";
import { hrefOf } from "./route.ts";
import { Bar, figure, SEVERITIES } from "./widgets.tsx";

type Props = { page: AuditPage };

export const Fact = (props: {
  title: string;
  value: string;
  of?: string;
  children?: ComponentChildren;
}): JSX.Element => (
  <section class="fact">
    <h2>{props.title}</h2>
    <p class="value">
      {props.value} <span>{props.of}</span>
    </p>
    {props.children}
  </section>
);

const bugsWhere = (query: Record<string, string>): string => hrefOf({ view: "bugs", query });

export function Found({ page: { bugs, unproven } }: Props): JSX.Element {
  const open = bugs.filter(({ isOpen }) => isOpen);
  const levels = Object.entries(SEVERITIES).map(([severity, look]) => ({
    ...look,
    severity: severity as Severity,
    amount: open.filter((bug) => bug.severity === severity).length,
  }));
  const failed = unproven.filter(({ status }) => status !== "gone").length;
  return (
    <Fact title="Found" value={figure(open.length)} of="open">
      {open.length > 0 && <Bar parts={levels.map(({ tone, amount }) => [tone, amount])} />}
      <p class="legend">
        {levels.map(
          ({ severity, label, tone, amount }) =>
            amount > 0 && (
              <a href={bugsWhere({ severity })}>
                <span class={`dot ${tone}`} />
                {figure(amount)} {label.toLowerCase()}
              </a>
            ),
        )}
      </p>
      <p>
        {bugs.length > open.length && (
          <>
            <a href={bugsWhere({ show: "settled" })}>
              {bugs.length - open.length} dismissed, deferred or closed
            </a>
            .{" "}
          </>
        )}
        {failed > 0 && (
          <>
            <a href={hrefOf({ view: "unproved" })}>{count(failed, "other candidate")}</a> not proved.
          </>
        )}
      </p>
    </Fact>
  );
}

export function Read({ page: { units, skipped, state, run } }: Props): JSX.Element | null {
  if (state === "open") return null;
  const stretches = stretchesOf(units);
  const [read, unread] = [linesThatAre("read", stretches), linesThatAre("unread", stretches)];
  const unreached = linesThatAre("unreached", stretches);
  const missed = unique(stretches.filter((stretch) => stretch.state === "unread").map(({ path }) => path));
  return (
    <Fact
      title="Read"
      value={figure(read)}
      of={`of ${figure(read + unread)} lines${run.since ? " in scope" : ""}`}
    >
      <Bar
        parts={[
          ["green", read],
          ["unread", unread],
        ]}
      />
      <p>
        {missed.length
          ? `Not read: ${listSome(missed)}. `
          : read > 0
            ? "All the product code in scope. "
            : ""}
        {run.since &&
          unreached > 0 &&
          `The change since ${run.since.ref} does not reach ${read + unread ? "the other" : "any of the"} ${figure(unreached)} lines. `}
        {skipped.length > 0 && `Skipped: ${listSome(skipped.map(({ place }) => place))}. `}
        <a href={hrefOf({ view: "map" })}>Code map</a>
      </p>
    </Fact>
  );
}

export function Changes({ page: { bugs, unproven, summary } }: Props): JSX.Element | null {
  if (!summary?.earlier.length) return null;
  const aged = (age: string): number => bugs.filter((bug) => bug.isOpen && bug.age === age).length;
  const left = unproven.filter(({ was }) => was !== undefined);
  const fixed = left.filter(({ status }) => status === "gone").length;
  const elsewhere = hrefOf({ view: "unproved" });
  return (
    <Fact title="Since the last audit" value={figure(aged("new"))} of="new">
      <p class="legend">
        <a href={bugsWhere({ show: "new" })}>{aged("new")} new</a>
        <a href={bugsWhere({ show: "still-open" })}>{aged("still open")} still open</a>
        <a href={elsewhere}>{fixed} fixed</a>
        {left.length > fixed && <a href={elsewhere}>{left.length - fixed} no longer proved</a>}
      </p>
    </Fact>
  );
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
const money = (dollars: number): string => `$${dollars.toFixed(2)}`;

export function Cost({ spent, orders, bugs }: Partial<Summary> & { bugs: number }): JSX.Element | null {
  if (orders === undefined) return null;
  if (!spent) {
    return (
      <Fact title="Cost" value={figure(orders)} of={orders === 1 ? "order" : "orders"}>
        {orders > 0 && <p>proofbook called no model itself, so it counted no tokens.</p>}
      </Fact>
    );
  }
  const { tokens, dollars, calls, minutes, estimated } = spent;
  const share = (parts: number): string =>
    dollars === null ? `${compact(tokens / parts)} tokens` : money(dollars / parts);
  return (
    <Fact title="Cost" value={share(1)} of={dollars === null ? "" : `${compact(tokens)} tokens`}>
      <p>
        {count(calls, "call")} in {count(Math.ceil(minutes), "minute")}.
        {bugs > 0 && ` ${share(bugs)} per proven bug.`}
        {estimated > 0 && ` The tokens of ${count(estimated, "call")} are an estimate.`}
      </p>
    </Fact>
  );
}
