// What ten times as much costs. Each figure comes from a process of its own.
import { execFileSync } from "node:child_process";
import { openSession } from "../../src/app/open-session.ts";
import { standing } from "../../src/app/status.ts";
import { schedule } from "../../src/develop/build/schedule.ts";
import { taskPath, tasksIn } from "../../src/develop/documents/plan.ts";
import type { Size } from "./model.ts";
import { makeProject, startAudit, upTo } from "./project.ts";
import { simulate } from "./simulate.ts";

export const SCALING_COLUMNS = ["Ten times the", "Work", "CPU, s", "Ratio", "Peak MB", "Ratio"];

const WORK = {
  /** From the survey to the gate and the report. */
  async audit(dir: string, size: Size): Promise<void> {
    const session = await startAudit(dir, { agent: "manual" });
    await simulate(session, size);
    const { pass } = await standing(session);
    if (pass.result?.bugs.length !== size.bugs || pass.result.gaps.length)
      throw new Error(`Found ${pass.result?.bugs.length} of ${size.bugs} bugs. ${pass.result?.gaps}`);
  },
  async replay(dir: string): Promise<void> {
    await standing(await openSession(dir, {}));
  },
  /** Each task waits for an earlier one, and shares a file with another. */
  async plan(count: number): Promise<void> {
    const specifications = upTo(count).map((at) => [
      taskPath(at + 1),
      `# Task ${at + 1}: A part\n\n- **Files:** \`src/part${at}.js\`, \`src/shared${at >> 1}.js\`\n- **Dependencies:** ${at >> 1 || "none"}\n`,
    ]);
    const slots = schedule(tasksIn(Object.fromEntries(specifications)), false);
    if ((slots.at(-1)?.wave ?? 0) < Math.log2(count)) throw new Error("The tasks were not chained.");
  },
};
type Job = { [Name in keyof typeof WORK]: [Name, ...Parameters<(typeof WORK)[Name]>] }[keyof typeof WORK];

interface Cost {
  seconds: number;
  megabytes: number;
}

/** The child's side of `costOf`. Its start is left out of the time, where it would hide the growth. */
export async function printCost(job: string): Promise<void> {
  const [name, ...given]: Job = JSON.parse(job);
  const before = process.cpuUsage();
  await (WORK[name] as (...given: unknown[]) => Promise<void>)(...given);
  const { user, system } = process.cpuUsage(before);
  const cost: Cost = { seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1024 };
  console.log(JSON.stringify(cost));
}

function costOf(...job: Job): Cost {
  const args = [process.argv[1] ?? "", "--cost-of", JSON.stringify(job)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

function row(what: string, work: string, small: Cost, large: Cost): string[] {
  const both = (field: keyof Cost, digits: number): string[] => [
    `${small[field].toFixed(digits)} to ${large[field].toFixed(digits)}`,
    (large[field] / small[field]).toFixed(1),
  ];
  return [what, work, ...both("seconds", 2), ...both("megabytes", 0)];
}

export function scaling(scratch: string): string[][] {
  const costsAt = (size: Size): [audit: Cost, replay: Cost] => {
    const dir = makeProject(scratch, size.files);
    return [costOf("audit", dir, size), costOf("replay", dir)];
  };
  const compare = (what: string, small: [Cost, Cost], size: Size): string[][] => {
    const large = costsAt(size);
    return [row(what, "a whole audit", small[0], large[0]), row("", "its replay", small[1], large[1])];
  };
  const base = { files: 25, bugs: 100, requirements: 200 };
  const small = costsAt(base);
  return [
    ...compare("bugs: 100 to 1,000", small, { ...base, bugs: 1000 }),
    ...compare("requirements: 200 to 2,000", small, { ...base, requirements: 2000 }),
    ...compare("same, and lines: 10,000 to 100,000", small, { files: 250, bugs: 1000, requirements: 2000 }),
    row(
      "tasks: 6 to 60, the most in a plan",
      "reading and scheduling it",
      costOf("plan", 6),
      costOf("plan", 60),
    ),
  ];
}
