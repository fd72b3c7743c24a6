// A scripted model that knows how to add words.
import { DIAGRAM, designOf, goalsOf, phasingOf, planOf, taskOf } from "./documents.ts";
import { codeOf, testOf } from "./words.ts";

export const files = (texts = {}) => ({
  files: Object.entries(texts).map(([path, text]) => ({ path, text })),
});
/** An answer with the edits that go with it. */
export const done = (edits, more = {}) => ({ edits, outcome: "done", explanation: "Done.", ...more });
export const finding = (path, quote, problem = "It is wrong.", severity = "major") => ({
  findings: [{ severity, path, quote, problem }],
});
const wordOf = ({ title }) => title.match(/Add (\w+)/)[1];
export const coverAll = (
  { prompt },
  tests = () => [prompt.match(/^task-\d+: (.*)$/m)?.[1] ?? "test/old.test.js > old works"],
  edits = {},
) =>
  done(edits, {
    coverage: [...prompt.matchAll(/^([AT][\d.]+): /gm)].map(([, criterion]) => ({
      criterion,
      tests: tests(criterion),
    })),
  });

/** Answers by an order's kind. */
const MODEL = {
  "goals-draft": () => files({ "goals.md": goalsOf("alpha") }),
  "questions-draft": () =>
    files({ "questions.md": "# Questions\n\n1. [codebase] How are modules laid out? (G1)\n" }),
  research: ({ prompt }) => ({
    reports: [...prompt.matchAll(/^(Q\d+) \[/gm)].map(([, question]) => ({
      question,
      findings: "One word to a file.",
      evidence: [{ path: "src/old.js", line: 1, quote: "export const old" }],
      sources: [],
    })),
  }),
  "research-draft": ({ prompt }) =>
    files({
      "research/summary.md": `# Summary\n\n${[...prompt.matchAll(/^(Q\d+) \[/gm)].map(([, id]) => `## ${id} — Layout\n\nFlat.\n`).join("\n")}`,
    }),
  "design-approaches": () => ({
    approaches: ["Files", "One table"].map((name) => ({
      name,
      summary: "So.",
      gains: "Some.",
      costs: "Few.",
    })),
    reason: "It fits.",
  }),
  "design-draft": () => files({ "design.md": designOf("G1") }),
  "phasing-draft": () => files(phasingOf({ G1: 1 })),
  "structure-draft": () =>
    files({ "structure.md": `# Structure\n\n| \`src/old.js\` | modify | Words |\n\n${DIAGRAM}` }),
  "plan-draft": () => files(planOf(taskOf(1, "alpha"))),
  "implement-tests": (order) => done({ [`test/${wordOf(order)}.test.js`]: testOf(wordOf(order)) }),
  "implement-code": (order) =>
    order.prompt.includes("task_type: lightweight")
      ? done({ [`${wordOf(order)}.md`]: "Words.\n" })
      : done({ [`src/${wordOf(order)}.js`]: codeOf(wordOf(order)) }),
  "test-acceptance": (order) => coverAll(order),
  "replan-draft": () => files({ "replan.md": "# Replan\n\n## Proposed changes\n\nNone.\n" }),
};

/** A list of answers is given one by one, and then the usual one. */
export function answerOf(model, order) {
  const scripted = Array.isArray(model[order.kind]) ? model[order.kind].shift() : model[order.kind];
  const answer = scripted ?? MODEL[order.kind] ?? (order.kind.endsWith("-review") && { findings: [] });
  if (!answer) throw new Error(`The model has no answer for ${order.kind}: ${order.title}`);
  return typeof answer === "function" ? answer(order) : answer;
}
