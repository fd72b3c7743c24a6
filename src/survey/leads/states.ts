import { groupBy, unique } from "../../records/collections.ts";
import type { Dispatch } from "./dispatches.ts";
import { brief, briefList, constantIn, isBuiltIn, lineOf, type Source, type Weighed } from "./source.ts";

/** A state field being given a value, or compared with one. No value means one that is computed. */
export interface StateUse {
  path: string;
  line: number;
  name: string;
  use: "assigned" | "initialised" | "tested";
  value?: string;
}

const STATE_NAME = /(?:^|_)(?:state|status|phase|stage|mode)_?$|(?:State|Status|Phase|Stage|Mode)$/;
/** It finds the name's ending and then looks back, which is many times faster than trying every word. */
const USE =
  /(?:[sS]tate|[sS]tatus|[pP]hase|[sS]tage|[mM]ode)_?(?<=(\.|->)?\b(\w{1,37}))[ \t]*([=!]==?|=|:|is not\b|is\b|not in\b|in\b)[ \t]*([^\n;]{1,200})/g;

export function stateUsesIn({ path, text, root }: Source, dispatches: Dispatch[]): StateUse[] {
  const uses = dispatches.flatMap(({ line, subject, labels }) => {
    const name = subject.match(/(?<!\w)\w*$/)?.[0] ?? "";
    return labels.map((label): StateUse => ({ path, line, name, use: "tested", value: label.name }));
  });
  const pattern = new RegExp(USE);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [whole, isField, name = "", operator = "", rest = ""] = match;
    // The rest of the line may hold another use.
    pattern.lastIndex = match.index + whole.length - rest.length;
    const node = STATE_NAME.test(name) ? root.descendantForIndex(match.index) : undefined;
    if (!node?.type.endsWith("identifier")) continue;
    const use = operator === "=" && isField ? "assigned" : /^[=:]$/.test(operator) ? "initialised" : "tested";
    const written = operator.endsWith("in")
      ? (rest.match(/^[([{](.*?)[)\]}]/)?.[1] ?? "").split(",")
      : [rest.match(/^("[^"]*"|'[^']*'|[\w$]+((\.|::)[\w$]+)*(?![\w$(.[]))(?! ?\?)/)?.[0] ?? ""];
    for (const value of written) uses.push({ path, line: lineOf(node), name, use, value: stateIn(value) });
  }
  return uses.filter(({ name }) => STATE_NAME.test(name));
}

/** `newState` is a variable that holds a state, and `stateIdle` is one. */
function stateIn(written: string): string | undefined {
  const constant = constantIn(written);
  if (!constant || isBuiltIn(constant)) return undefined;
  return STATE_NAME.test(constant.name) && /^[a-z_]/.test(constant.name) ? undefined : constant.name;
}

/** Each field that moves between named states, with the states that are only set or only tested. */
export function stateLeads(uses: StateUse[]): Weighed[] {
  const valuesOf = (some: StateUse[]): string[] => unique(some.flatMap(({ value }) => value ?? []));
  return [...groupBy(uses, ({ name }) => name.replace(/^_+/, "")).values()].flatMap((everywhere) => {
    const everTested = new Set(valuesOf(everywhere.filter(({ use }) => use === "tested")));
    const everSet = new Set(valuesOf(everywhere.filter(({ use }) => use !== "tested")));
    // Names such as `state` recur, so a field is taken to be its file's. "Never" holds for the whole project.
    return [...groupBy(everywhere, ({ path }) => path).values()].flatMap((local) => {
      const assignments = local.filter(({ use }) => use === "assigned");
      const assigned = valuesOf(assignments);
      const tested = valuesOf(local.filter(({ use }) => use === "tested"));
      const first = assignments.find(({ value }) => value);
      if (!first || assigned.length < 2 || !assigned.some((value) => everTested.has(value))) return [];
      const untested = assigned.filter((value) => !everTested.has(value));
      const isComputed = assignments.some(({ value }) => !value);
      const unset = isComputed ? [] : tested.filter((value) => !everSet.has(value));
      if (assigned.length < 3 && unset.length === 0) return [];
      const sentences = [
        `The field ${brief(first.name)} is set to ${briefList(assigned)}.`,
        untested.length > 0 && `No comparison names ${briefList(untested, 4)}.`,
        unset.length > 0 && `It is compared with ${briefList(unset, 4)}, which no assignment names.`,
      ];
      const weight = 2 * Math.sign(unset.length) + Math.sign(untested.length);
      return [
        {
          kind: "state",
          path: first.path,
          line: first.line,
          text: sentences.filter(Boolean).join(" "),
          weight,
        },
      ];
    });
  });
}
