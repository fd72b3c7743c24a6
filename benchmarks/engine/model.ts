// What a model might answer about the generated project. Its texts are about as long as a real one's.
import type { Order } from "../../src/engine/order.ts";
import { Category } from "../../src/records/requirement.ts";
import { adding, nodeTest } from "../projects.ts";
import { FUNCTIONS_PER_FILE, Part, upTo, words } from "./project.ts";

export interface Size {
  files: number;
  /** In the whole project, spread evenly. */
  bugs: number;
  requirements: number;
}

export interface Work {
  answer: object;
  /** By name. They are claimed before the answer is given. */
  claims?: Record<string, { test: string; fix?: string }>;
}

const NOTHING = { notes: "Read it all.", candidates: [] };

export function workFor({ spec }: Order, dir: string, size: Size): Work {
  const prompt = spec.prompt();
  const all = (pattern: RegExp): string[] => [...prompt.matchAll(pattern)].map(([, found = ""]) => found);
  const [ids, bugs] = [all(/^(REQ-\d+) pick/gm), all(/^(K\w{6}) /gm)];
  const inFile = (total: number): Part[] => {
    const file = Number(spec.key.path.match(/part(\d+)/)?.[1]);
    const [from, to] = [file, file + 1].map((at) => Math.floor((at * total) / size.files)) as [
      number,
      number,
    ];
    return upTo(Math.min(to - from, FUNCTIONS_PER_FILE)).map((place) => new Part(file, place));
  };

  switch (spec.key.kind) {
    case "explore":
      return { answer: { ...NOTHING, candidates: inFile(size.bugs).map(report) } };
    case "derive":
      return { answer: derivation(inFile(size.requirements)) };
    case "organise": {
      const checks = ids.map((requirement) => ({ requirement, verdict: "sound" }));
      const sections = [{ title: spec.key.path, introduction: "All of it.", requirements: ids }];
      return { answer: { overview: "Picks.", checks, sections, useCases: [], scenarios: [], theatre: [] } };
    }
    case "tests": {
      const test = adding(`test/${ids[0]}.test.js`, nodeTest("").replace("works", `${ids[0]}`));
      return { answer: { ...NOTHING, explained: [] }, claims: { FUNCTIONAL: { test } } };
    }
    case "review-structure":
      return { answer: NOTHING };
    case "review-requirements": {
      const verdicts = all(/^(REQ-\d+ pick.*)/gm).map((line) => ({
        requirement: line.split(" ")[0],
        verdict: "SATISFIED",
        location: Part.in(line).code,
        reason: words(line, 15),
      }));
      return { answer: { ...NOTHING, verdicts } };
    }
    case "review-consistency": {
      const groups = all(/^(G\d+) /gm).map((group) => ({ group, consistent: true, reason: "They agree." }));
      return { answer: { ...NOTHING, groups } };
    }
    case "council":
      return {
        answer: { ...NOTHING, citations: ids.map((requirement) => ({ requirement, verdict: "supports" })) },
      };
    case "prove": {
      const parts = all(/^ "title": "(.*)/gm).map((title, at) => [`C${at + 1}`, Part.in(title)] as const);
      const results = parts.map(([candidate, { name }]) => ({
        candidate,
        outcome: "claimed",
        duplicateOf: null,
        explanation: words(`${name} fix`, 30),
      }));
      return {
        answer: { results },
        claims: Object.fromEntries(parts.map(([name, part]) => [name, part.claim(dir)])),
      };
    }
    case "challenge":
      return { answer: { bugs: bugs.map((bug) => ({ bug, isBug: true, argument: words(bug, 40) })) } };
    case "ruling": {
      const ruling = { counterargument: "It was meant.", verdict: "CONFIRMED", ruling: "It was not." };
      return { answer: { bugs: bugs.map((bug) => ({ bug, ...ruling })) } };
    }
    case "triage":
      return { answer: { impacts: bugs.map((bug) => ({ bug, impact: 3 })), groups: [] } };
    default:
      throw new Error(`The mock model has no answer to: ${spec.title}`);
  }
}

/** A file's first report, and each third after it, cites no promise, and so is challenged. */
export const report = ({ name, code, promise, place }: Part): object => ({
  title: `${name} ${words(`${name} title`, 10)}`,
  severity: "MEDIUM",
  location: code,
  intent: place % 3 ? promise : null,
  expected: words(`${name} expected`, 20),
  actual: words(`${name} actual`, 30),
  reproduction: words(`${name} reproduction`, 15),
});

const derivation = (parts: Part[]): object => ({
  contracts: parts.map(({ code }, number) => ({ number, statement: "It picks.", location: code })),
  inapplicable: Category.options.map((category) => ({ category, why: "Nothing of the kind." })),
  requirements: parts.map(({ name, promise }, number) => ({
    summary: `${name} ${words(`${name} summary`, 8)}`,
    story: `As a caller, I want ${words(`${name} story`, 10)}, so that I can rely on it`,
    note: words(`${name} note`, 15),
    conditions: upTo(3).map((at) => words(`${name} condition ${at}`, 12)),
    alternatives: [],
    specificity: "specific",
    category: "api-and-format",
    contracts: [number],
    place: null,
    basis: promise,
    fromDomain: false,
    constraints: [words(`${name} constraint`, 1)],
  })),
});
