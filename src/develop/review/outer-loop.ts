import type { Finding } from "../../records/develop.ts";
import { blocks } from "../../records/markdown.ts";
import { twoDigits } from "../documents/ids.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { part } from "../orders.ts";
import { dismiss, dismissal, merged, namedIn, showFindings, without } from "./findings.ts";
import type { Panel } from "./reviewers.ts";
import { converge, type Subject } from "./round.ts";

interface OuterLoop {
  /** Names its rounds, and their folder under `reviews/`. */
  source: string;
  question: string;
  panel: Panel;
  /** Whether the panel sits before each gate, or only when the user asks. */
  reviewsUnasked: boolean;
  subject(): Promise<Subject>;
  /** What the program has shown by itself. */
  evidence(): string;
  /** What earlier reviews left open. */
  inherited: Finding[];
  /** Returns what the reviews of the fix left open. */
  fix(findings: Finding[], comment: string, round: number): Promise<Finding[]>;
}

/** Pattern 2: the user reads the findings, and says what becomes of them. */
export async function outerLoop(job: Job, loop: OuterLoop): Promise<void> {
  const { source, question } = loop;
  let findings = loop.inherited;
  for (let mustReview = loop.reviewsUnasked; ; ) {
    const round = job.phase.nextRound(source);
    if (mustReview) {
      const subject = await loop.subject();
      const review = await converge(job, loop.panel, { ...subject, inputs: [subject.inputs, round] });
      findings = merged([...findings, ...review.findings]);
      const record = `reviews/${source}/round-${twoDigits(round)}-review.md`;
      job.phase.records[record] = blocks(`# Review of ${subject.name}`, review.transcript);
    }
    const isOpen = findings.length > 0;
    const { choice, comment } = await gate(job, {
      place: `${source} ${round}`,
      question,
      shown: blocks(loop.evidence(), part("Open findings", showFindings(findings)) || "No finding is open."),
      choices: {
        continue: { does: isOpen ? "go on, and dismiss these findings" : "go on" },
        fix: isOpen
          ? { does: "make a fix task of these findings, and of your comment if you give one" }
          : { does: "make a fix task", asks: "What should be fixed?" },
        dismiss: dismissal(findings),
        review: { does: "have all of it reviewed again" },
      },
      also: ["idea", "back", "stop"],
    });
    if (choice === "continue") return void dismiss(job, findings);
    if (choice === "dismiss") findings = without(findings, dismiss(job, namedIn(comment, findings)));
    if (choice === "fix") findings = await loop.fix(findings, comment, round);
    mustReview = choice === "review" || (choice === "fix" && loop.reviewsUnasked);
  }
}
