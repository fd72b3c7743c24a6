import type { AuditResult } from "../records/audit.ts";
import { runsPhase } from "../records/plan.ts";
import type { Survey } from "../records/survey.ts";
import { conclude } from "./conclude/conclude.ts";
import { demotedAmong } from "./conclude/unproven.ts";
import type { Audit } from "./context.ts";
import { withoutDismissed } from "./dismissals/findings.ts";
import { Docket } from "./docket.ts";
import { type Examination, examine } from "./examine.ts";
import { runExamples } from "./examples/examples.ts";
import { type Finding, stands } from "./finding.ts";
import { withRepeats } from "./judge/sift.ts";
import { triage } from "./judge/triage.ts";
import { settleSeeds } from "./playbook/imported.ts";
import { trySeeds } from "./playbook/try-seeds.ts";
import { carryOver } from "./prove/carry-over.ts";
import { hasJudges, reconcile } from "./reconcile.ts";
import { publish } from "./results/publish.ts";
import { ITERATIONS, iterate } from "./search/iterations.ts";
import { openStudy, type Study } from "./study.ts";
import { checkRunners, surveySnapshot, type Toolchain } from "./survey.ts";

/** What is known before any order: how much there is to read, and whether tests can run. */
export async function preflight(audit: Audit): Promise<{ survey: Survey; toolchain: Toolchain }> {
  const survey = await surveySnapshot(audit);
  const units = audit.run.since ? (await openStudy(audit)).units : survey.units;
  return { survey: { ...survey, units }, toolchain: await checkRunners(audit, survey) };
}

export async function auditPipeline(audit: Audit): Promise<AuditResult> {
  // Phase 0: all that needs no model.
  const study = await openStudy(audit);

  // Phases 1 to 4. Candidates are proved as they come in, while other code is still being read.
  const docket = new Docket(study);
  const [toolchain, given, examination] = await Promise.all([
    study.toolchain(),
    findWithoutReading(study),
    examine(study, docket),
  ]);

  // Phase 5, and the iterations beside it.
  const settling = settleBaseline(study, given, docket);
  const [baseline, iterations] = await Promise.all([
    settling,
    runIterations(study, examination, docket, settling),
  ]);
  const repeats = [...(await docket.repeats()), ...(await iterations.repeats())];
  const distinct = withRepeats(await reconcile(study, baseline, await iterations.findings()), repeats);
  const findings = await withoutDismissed(study, study.survey, distinct);
  const triaged = await triage(study, hasJudges(study) ? findings.filter(stands) : []);

  // Phase 6.
  const searches = [...docket.searches, ...iterations.searches];
  const result = await conclude(study, { ...examination, toolchain, searches, findings, triaged });
  const published = await publish({ ...audit, read: study.library.read }, result);
  await settleSeeds(audit, result);
  return published;
}

/** Wrong examples in the documents, and the bugs of an imported playbook folder. */
async function findWithoutReading(study: Study): Promise<Finding[]> {
  const toolchain = await study.toolchain();
  return (
    await Promise.all([runExamples, trySeeds].map((source) => source(study, study.survey, toolchain)))
  ).flat();
}

async function settleBaseline(study: Study, given: Finding[], docket: Docket): Promise<Finding[]> {
  const found = [...given, ...(await docket.findings())];
  const earlier = await carryOver(study, await study.toolchain(), found);
  return reconcile(study, [], [...earlier, ...found]);
}

/** Each iteration is told what came before it. Only one that questions rulings waits for them. */
async function runIterations(
  study: Study,
  { specification, review }: Examination,
  baseline: Docket,
  settling: Promise<Finding[]>,
): Promise<Docket> {
  const docket = new Docket(study);
  if (!study.run.with_model || !runsPhase(study.run, "reconcile")) return docket;
  const passed = new Set(
    review.verdicts.flatMap(({ requirement, verdict }) => (verdict === "SATISFIED" ? [requirement] : [])),
  );
  const satisfied = specification.requirements.filter(({ id }) => passed.has(id));
  for (const [at, strategy] of study.run.strategies.entries()) {
    const ruled = ITERATIONS[strategy].needsRulings
      ? [...(await settling), ...(await docket.findings())]
      : [];
    const repeats = new Map([...(await baseline.repeats()), ...(await docket.repeats())]);
    const candidates = [...baseline.searches, ...docket.searches]
      .flatMap((search) => search.candidates)
      .filter((candidate) => !repeats.has(candidate));
    await iterate(study, docket, at + 1, { candidates, satisfied, demoted: demotedAmong(ruled) });
  }
  return docket;
}
