import type { Finding } from "../../records/develop.ts";
import { blocks } from "../../records/markdown.ts";
import type { Job } from "../job.ts";
import { major } from "./findings.ts";
import type { Panel } from "./reviewers.ts";
import { converge, type Subject } from "./round.ts";

interface InnerLoop<Work> {
  panel: Panel;
  /** Where the reviews are kept. */
  record: string;
  subjectOf(work: Work): Promise<Subject>;
  /** Undefined if the author can't, or disagrees. */
  repair(work: Work, findings: Finding[]): Promise<Work | undefined>;
}

const FIX_CYCLES = 3;

/** Pattern 1: review and repair with nobody watching. What is still open goes to the next gate. */
export async function innerLoop<Work>(
  job: Job,
  first: Work,
  loop: InnerLoop<Work>,
): Promise<{ work: Work; findings: Finding[] }> {
  const { records } = job.phase;
  for (let work = first, cycle = 0; ; cycle++) {
    const subject = await loop.subjectOf(work);
    const { findings, transcript } = await converge(job, loop.panel, subject);
    const earlier = records[loop.record] ?? `# Reviews of ${subject.name}`;
    records[loop.record] = blocks(
      earlier,
      cycle ? `## After fix ${cycle}` : "## As first written",
      transcript,
    );
    const mayRepair = major(findings).length > 0 && cycle < FIX_CYCLES;
    const repaired = mayRepair && (await loop.repair(work, findings));
    if (!repaired) return { work, findings };
    work = repaired;
  }
}
