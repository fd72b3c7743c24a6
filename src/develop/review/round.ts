import { z } from "zod";
import type { Checked } from "../../engine/order.ts";
import { fill } from "../../engine/template.ts";
import { type Documents, Finding } from "../../records/develop.ts";
import { blocks, bullets, fence } from "../../records/markdown.ts";
import type { Tree } from "../../workspace/snapshots.ts";
import type { Job } from "../job.ts";
import { insist, part } from "../orders.ts";
import { locateRemark, major, merged, Remark, showFindings, without } from "./findings.ts";
import instructions from "./review.md?raw";
import type { Panel, Reviewer } from "./reviewers.ts";

/** Something to review. */
export interface Subject {
  /** The step that it belongs to. */
  step: string;
  /** In a sentence: "the design". */
  name: string;
  /** Tells this review from every other. */
  inputs: unknown;
  /** The code that reviewers see. */
  tree: Tree;
  /** Reviewers of code may run it. */
  access: "read" | "probe";
  /** It and its background, as a prompt shows them. */
  show(): string;
  /** The files that a finding may be about. */
  texts: Documents;
}

export interface Review {
  findings: Finding[];
  /** What each reviewer was asked and answered, word for word. */
  transcript: string;
}

/** One order's worth of reviewers. */
interface Seat {
  name: string;
  role: "review" | "secondReviewer";
  reviewers: Reviewer[];
}

const Answer = z.object({ findings: z.array(Remark).max(20) });
const CONVERGING_ROUNDS = 3;

/** In `loop` mode, reviews the same thing again for as long as that turns up something new. */
export async function converge(job: Job, panel: Panel, subject: Subject): Promise<Review> {
  const review: Review = { findings: [], transcript: "" };
  for (let round = 1; round <= (job.config.reviewMode === "loop" ? CONVERGING_ROUNDS : 1); round++) {
    const { findings, transcript } = await reviewOnce(job, panel, subject, review.findings);
    const isNew = without(major(findings), review.findings).length > 0;
    review.findings = merged([...review.findings, ...findings]);
    review.transcript = blocks(review.transcript, transcript);
    if (!isNew) break;
  }
  return review;
}

export async function reviewOnce(
  job: Job,
  panel: Panel,
  subject: Subject,
  known: Finding[] = [],
): Promise<Review> {
  const inputs = [subject.inputs, known.map(({ id }) => id)];
  // Pinned, so that a later dismissal can't change what an earlier round led to.
  const dismissed = await job.pin(
    job.key("dismissed", subject.name, inputs),
    z.array(Finding),
    job.journal
      .all("dismissed")
      .flatMap(({ findings }) => findings.filter(({ path }) => Object.hasOwn(subject.texts, path))),
  );
  const reviews: Review[] = [];
  const findings = (): Finding[] => without(merged(reviews.flatMap((review) => review.findings)), dismissed);
  for (const tier of seatsFor(job, panel)) {
    const settled = [...dismissed, ...known];
    reviews.push(
      ...(await Promise.all(tier.map((seat) => hear(job, seat, { ...subject, inputs }, settled)))),
    );
    if (major([...known, ...findings()]).length) break;
  }
  return { findings: findings(), transcript: blocks(...reviews.map(({ transcript }) => transcript)) };
}

/** On the quick route all reviewers share one order. A second vendor's model always takes every lens. */
function seatsFor({ config }: Job, panel: Panel): Seat[][] {
  const everyone = panel.flat();
  const tiers: Seat[][] =
    config.route === "quick"
      ? [[{ name: "all lenses", role: "review", reviewers: everyone }]]
      : panel.map((tier) => tier.map((one) => ({ name: one.name, role: "review", reviewers: [one] })));
  if (config.secondReviewer)
    tiers.at(-1)?.push({ name: "second reviewer", role: "secondReviewer", reviewers: everyone });
  return tiers;
}

async function hear(job: Job, seat: Seat, subject: Subject, settled: Finding[]): Promise<Review> {
  const lenses = bullets(seat.reviewers.map(({ name, lens }) => `**${name}.** ${lens}`));
  const { value } = await insist(job, {
    key: job.key(`${subject.step}-review`, `${subject.name}, ${seat.name}`, [
      subject.inputs,
      seat.reviewers.length,
    ]),
    title: `Review ${subject.name}: ${seat.name}`,
    role: seat.role,
    access: subject.access,
    tree: subject.tree,
    schema: Answer,
    // What the seats share comes first, so that a provider can cache it.
    prompt: () =>
      blocks(
        fill(instructions, { subject: subject.name }),
        subject.show(),
        part("Findings that are known or dismissed, and not to be repeated", showFindings(settled)),
        part("What you look for", lenses),
      ),
    check(answer): Checked<{ findings: Finding[]; answer: unknown }> {
      const located = answer.findings.map((remark) => ({
        remark,
        at: locateRemark(remark, seat.name, subject.texts),
      }));
      const lost = located.flatMap(({ remark, at }) => ("problem" in at ? [{ ...at, remark }] : []));
      const reasons = lost.map(({ problem }) => problem);
      // Dropping a major finding could make the review look clean.
      if (lost.some(({ remark }) => remark.severity === "major")) return { refused: reasons };
      const findings = located.flatMap(({ at }) => ("problem" in at ? [] : [at]));
      return { value: { findings, answer }, dropped: reasons };
    },
  });
  const said = fence(JSON.stringify(value.answer, null, 2), "json");
  return { findings: value.findings, transcript: blocks(`### ${seat.name}`, lenses, said) };
}
