import { blocks, bullets, code, fence, prose, table } from "../../records/markdown.ts";
import { count } from "../../records/text.ts";
import type { Built } from "./built.ts";

const HOLLOWING = {
  noticed: "red again with its functions emptied",
  unnoticed: "still green with its functions emptied",
  undecided: "red only for want of what is new",
};

function redAndGreen({ task, proof: { trial, hollowing } }: Built): string {
  if (task.mustPass) return `${count(task.mustPass.length, "failing test")} made to pass`;
  if (!trial) return "no new test";
  const runs = (phase: string): number => trial.executions.filter((run) => run.phase === phase).length;
  const hollow = hollowing ? `; ${HOLLOWING[hollowing]}` : "";
  return `${count(trial.tests.length, "test")}, red ${runs("red")} times, then green ${runs("green")} times${hollow}`;
}

const checksOf = ({ proof }: Built): string =>
  proof.checks.map(({ name, outcome }) => `${prose(name)}: ${outcome}`).join("; ") || "the project has none";

const remarksOn = ({ proof, isByHand }: Built): string[] => [
  ...(isByHand ? ["It was finished by hand."] : []),
  ...proof.strays.map((path) => `It was allowed to change ${code(path)}.`),
  ...proof.dropped.map((id) => `It was allowed to lose ${code(id)}.`),
  ...proof.complaints.map((complaint) => `It was allowed to add ${code(complaint)}.`),
];

/** What the program itself saw of each task. */
export function showReceipts(built: Built[]): string {
  if (built.length === 0) return "";
  const rows = built.map((one) => [
    `${one.task.name}: ${prose(one.task.title)}`,
    redAndGreen(one),
    prose(one.proof.suite.reason),
    checksOf(one),
  ]);
  return blocks(
    table(["Task", "Its tests", "The suite", "Format, lint and types"], rows),
    bullets(built.flatMap((one) => remarksOn(one).map((remark) => `${one.task.name}: ${remark}`))),
  );
}

export function showProof(built: Built): string {
  const { trial, tree } = built.proof;
  const runs = (trial?.executions ?? []).filter(({ phase, output }) => output && !phase.includes("comments"));
  return blocks(
    `# Receipt for ${built.task.name}`,
    showReceipts([built]),
    bullets([
      `From tree ${code(built.base)} to ${code(tree)}`,
      ...(trial?.versions ?? []).map(prose),
      ...(trial?.tests ?? []).map(({ file, name }) => code(`${file} > ${name}`)),
    ]),
    ...runs.map(({ phase, command, output = "" }) =>
      blocks(`## The first ${phase} run`, code(command), fence(output)),
    ),
  );
}
