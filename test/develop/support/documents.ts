// The documents of a run that adds words.

const goal = (id, name) =>
  `### ${id} — ${name}\n\n#### Problem\n\nNo ${name}.\n\n#### Why we care\n\nThe zebra needs it.\n\n#### What we know so far\n\nLittle.\n`;
export const goalsOf = (...names) =>
  `# Goals: More words\n\n## Goals\n\n${names.map((name, at) => goal(`G${at + 1}`, name)).join("\n")}`;
export const DIAGRAM = "```mermaid\nflowchart LR\n  a --> b\n```\n";

/** A task that adds `src/NAME.js`. */
export const taskOf = (
  number,
  name,
  { goal = "G1", after = "none", files = "", header = "task_type: code" } = {},
) => `---
task: ${number}
goal_ids: [${goal}]
${header}
---

# Task ${number}: Add ${name}

- **Target files:** \`src/${name}.js\` (create)${files}
- **Dependencies:** ${after}
- **Description:** Add it.
- **Test expectations:**
  - [ ] It says ${name} and the number.
`;
/** A task with nothing to test, which writes `NAME.md`. It is far quicker to check. */
export const choreOf = (number, name, options = {}) =>
  taskOf(number, name, { header: "task_type: lightweight", ...options }).replace(
    `src/${name}.js`,
    `${name}.md`,
  );
export const overviewOf = (count) =>
  `# Plan\n\n## Tasks\n\n${Array.from({ length: count }, (_, at) => `${at + 1}. A task`).join("\n")}\n\n## Acceptance criteria\n\n- [ ] All words work.\n`;
export const planOf = (...tasks) => ({
  "plan.md": overviewOf(tasks.length),
  ...Object.fromEntries(tasks.map((text, at) => [`tasks/task-0${at + 1}.md`, text])),
});

export const designOf = (...ids) =>
  `# Design\n\n${DIAGRAM}\n## By goal\n\n${ids.map((id) => `### ${id} — a word\n\nA file.\n`).join("\n")}`;
export const phasingOf = (phases) => ({
  "phasing.md": "# Phasing\n\n**Replan gate:** it works.\n",
  "roadmap.md": `| Goal ID | Phase | Slice |\n| - | - | - |\n${Object.entries(phases)
    .map(([id, phase]) => `| ${id} | ${phase} | One |\n`)
    .join("")}`,
});

/** A folder as qrspi-plus leaves it once its plan is approved. It saves a test the steps before Implement. */
export function plannedFolder(tasks, route = "quick") {
  const approved = (text) =>
    text.startsWith("---\n")
      ? text.replace("\n", "\nstatus: approved\n")
      : `---\nstatus: approved\n---\n\n${text}`;
  const isFull = route === "full";
  const steps = isFull
    ? "goals, questions, research, design, phasing, structure, plan, parallelize, implement, integrate, test"
    : "goals, questions, research, plan, implement, test";
  const documents = {
    "goals.md": goalsOf("words"),
    "questions.md": "# Questions\n\n1. [codebase] How is it laid out?\n",
    "research/summary.md": "# Summary\n\nFlat.\n",
    ...(isFull && { "design.md": designOf("G1"), ...phasingOf({ G1: 1 }), "structure.md": "# Structure\n" }),
    ...planOf(...tasks),
  };
  return Object.fromEntries(
    [
      ...Object.entries(documents).map(([path, text]) => [path, approved(text)]),
      [
        "config.md",
        `---\npipeline: ${route}\ncodex_reviews: false\nroute: [${steps}]\nreview_depth: quick\nreview_mode: single\n---\n`,
      ],
    ].map(([path, text]) => [`docs/qrspi/2026-01-01-words/${path}`, text]),
  );
}
