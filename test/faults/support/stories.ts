// The smallest whole audit and develop run, as the commands that a user's agent would give.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { choreOf, plannedFolder } from "../../develop/support/documents.ts";
import { answerOf } from "../../develop/support/model.ts";
import { codeOf, makeWords, testOf } from "../../develop/support/words.ts";
import { git, write } from "../../support/project.ts";

/** A command, and what is written just before it. Both can be repeated. */
const move = (args, prepare = () => {}) => ({ args, prepare });

const submitting = (order, answer, edits = {}) =>
  move(["submit", order.id, order.answerFile], () => {
    write(order.workspace, edits);
    writeFileSync(order.answerFile, JSON.stringify(answer));
  });

export const NOTHING_FOUND = { notes: "Read it all.", candidates: [] };

const REPORT = {
  title: "The number is left out",
  severity: "HIGH",
  location: { path: "src/word.js", line: 1, quote: '() => "word"' },
  intent: { path: "README.md", line: 3, quote: "A word is followed by its number." },
  expected: "word 2",
  actual: "word",
  reproduction: "word(2)",
};

function* auditing() {
  let status = yield move(["audit", "--agent", "manual", "--effort", "quick"]);
  while (status.state !== "done") {
    const [order] = status.orders ?? [];
    if (!order) status = yield move(["next", "--wait"]);
    else if (order.kind === "explore")
      status = yield submitting(order, { ...NOTHING_FOUND, candidates: [REPORT] });
    else {
      const edits = { "test/word.test.js": testOf("word"), "src/word.js": codeOf("word") };
      yield move(["claim", order.id, "C1"], () => write(order.workspace, edits));
      const result = { candidate: "C1", outcome: "claimed", duplicateOf: null, explanation: "Corrected." };
      status = yield submitting(order, { results: [result] });
    }
  }
}

/** `resume` takes a story to its end from wherever it stands, and `outcome` is what must then be the same. */
export const auditStory = {
  project: () =>
    makeWords({
      "README.md": "# Words\n\nA word is followed by its number.\n",
      "src/word.js": 'export const word = () => "word";\n',
    }),
  *moves() {
    yield* auditing();
    yield move(["fix", "--branch", "fixes"]);
    yield move(["archive", "--status", "partial"]);
  },
  resume: auditing,
  outcome: (dir) =>
    JSON.parse(readFileSync(join(dir, "quality/bugs_manifest.json"), "utf8")).records.map(
      ({ id, title, verdict }) => [id, title, verdict],
    ),
};

function* developing(start) {
  let status = yield move(["develop", ...start, "--agent", "manual"]);
  while (status.state !== "done") {
    const [[order], [decision]] = [status.orders ?? [], status.decisions ?? []];
    if (order) {
      const { edits, ...answer } = answerOf({}, { ...order, prompt: readFileSync(order.promptFile, "utf8") });
      const others = status.orders.slice(1);
      status = { ...(yield submitting(order, answer, edits)), orders: others };
    } else if (decision) {
      const { name } = decision.choices.find(({ name }) => /^(approve|confirm|continue|local)$/.test(name));
      status = yield move(["decide", decision.id, name, "--comment", "Yes."]);
    } else status = yield move(["next", "--wait"]);
  }
}

const branchOutcome = (dir) => {
  const branch = git(
    dir,
    "for-each-ref",
    "--sort=-refname",
    "--format=%(refname)",
    "refs/heads/qrspi/*/main",
  );
  return git(dir, "diff", "main", branch.split("\n")[0], "--", ":!docs");
};

/** From a goal to a tested branch. */
export const developStory = {
  project: () => makeWords(),
  moves: () =>
    developing(["Words", "--route", "quick", "--review-depth", "quick", "--review-mode", "single"]),
  resume: () => developing([]),
  outcome: branchOutcome,
};

/** The same from an approved plan, in a third of the commands. */
export const plannedStory = {
  ...developStory,
  project() {
    const dir = makeWords();
    write(dir, plannedFolder([choreOf(1, "alpha")]));
    return dir;
  },
  moves: () => developing([]),
};
