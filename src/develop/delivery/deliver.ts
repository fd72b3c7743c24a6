import { z } from "zod";
import { blocks, bullets, code, prose } from "../../records/markdown.ts";
import { count, listSome } from "../../records/text.ts";
import { createBranch } from "../../workspace/git/branches.ts";
import { buildFixes, fixForFindings } from "../build/fixes.ts";
import { showReceipts } from "../build/receipts.ts";
import { keyedSections } from "../documents/ids.ts";
import { outlineOf } from "../documents/outline.ts";
import { CURRENT } from "../documents/pruning.ts";
import { commitToDeliver } from "../folder/branches.ts";
import { PULL_REQUEST } from "../folder/render.ts";
import { gate } from "../gate.ts";
import type { Job } from "../job.ts";
import { part } from "../orders.ts";
import { hasNextPhase } from "../steps/phasing.ts";
import { differenceOf } from "../trees.ts";
import { findForge, openPullRequest, outside, push } from "./forge.ts";
import { offerUpdate } from "./moved-base.ts";

const FILES_LISTED = 60;

/** Each of several phases gets a branch of its own, since the main one goes on. */
export const deliveryBranch = (job: Job): string =>
  job.branch(job.phase.number > 1 || hasNextPhase(job) ? `phase-${job.phase.number}` : "main");

export function privacyWarning({ run }: Job): string {
  const ids = run.bugs.filter(({ bug }) => bug.security).map(({ bug }) => bug.id);
  return ids.length ? `A push makes known the details of ${listSome(ids)}, which an attacker could use.` : "";
}

/** The code review checkpoint and the pull request. Says where the code went, or nothing if it has changed. */
export async function deliver(job: Job, testResults: string): Promise<string | undefined> {
  const { phase } = job;
  for (let problem = ""; ; ) {
    const round = phase.nextRound("delivery");
    if (await offerUpdate(job, round)) return undefined;
    const { remote = "", hasGh } = await findForge(job, round);
    const [branch, title] = [deliveryBranch(job), titleOf(job)];
    const body = describe(job, testResults);
    phase.records[PULL_REQUEST] = blocks(`# ${prose(title)}`, body);
    const { choice, comment } = await gate(job, {
      place: `delivery ${round}`,
      question: "Review the code. What should become of it?",
      shown: blocks(problem, await showChanges(job), remote && privacyWarning(job)),
      choices: {
        "pull-request": hasGh && { does: `push ${branch} to ${remote}, and open a pull request` },
        push: remote !== "" && { does: `only push ${branch} to ${remote}` },
        local: { does: `leave it on the local branch ${branch}, with a description ready` },
        fix: { does: "make a fix task", asks: "What should be changed?" },
      },
      also: ["idea", "back", "stop"],
    });
    if (choice === "fix") {
      await buildFixes(job, "review", round, [fixForFindings([])], comment);
      return undefined;
    }
    // The user may have taken days over the review.
    if (await offerUpdate(job, [round, "decided"])) return undefined;
    const delivered = await outside(job, "Delivering the phase", [round, choice], z.string(), async () => {
      const commit = await commitToDeliver(job);
      const local = await createBranch(job.snapshots.project, branch, commit);
      if (choice === "local") return `It is on the branch ${local}.`;
      await push(job, remote, commit, branch);
      if (choice === "push") return `It is pushed to ${branch} on ${remote}.`;
      return `Its pull request is ${await openPullRequest(job, remote, branch, title, body)}`;
    });
    if ("value" in delivered) return delivered.value;
    problem = prose(delivered.problem);
  }
}

const goalsOutline = (job: Job) => outlineOf(job.approved("goals")[CURRENT.goals] ?? "");

function titleOf(job: Job): string {
  const title = goalsOutline(job).sections[0]?.text.replace(/^goals\W*/i, "") || job.run.slug;
  return deliveryBranch(job) === job.branch("main") ? title : `${title} (phase ${job.phase.number})`;
}

const describe = (job: Job, testResults: string): string =>
  blocks(
    part("Goals", bullets(keyedSections(goalsOutline(job)).map(({ text }) => prose(text)))),
    part("Tasks", showReceipts(job.phase.built)),
    part("Acceptance", testResults),
    `Written by an AI model, from the approved documents in ${code(job.folder)}. proofbook ran the tests.`,
  );

async function showChanges(job: Job): Promise<string> {
  const { origin, head } = job.phase;
  const paths = Object.keys((await differenceOf(job, origin, head.tree)).texts);
  const range = head.base.commit ? `diff ${head.base.commit.slice(0, 12)}` : "log -p";
  return blocks(
    `The phase changes ${count(paths.length, "file")}:`,
    bullets([...paths.slice(0, FILES_LISTED).map(code), paths.length > FILES_LISTED && "and more"]),
    `Read the code with ${code(`git ${range} ${job.branch("main")} -- . ':!${job.folder}'`)}, and the description in ${code(`${job.folder}/${PULL_REQUEST}`)}.`,
  );
}
