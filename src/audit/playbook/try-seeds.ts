import type { Candidate, Unproven } from "../../records/bug.ts";
import { groupBy } from "../../records/collections.ts";
import { runsPhase } from "../../records/plan.ts";
import type { Seed } from "../../records/seed.ts";
import type { Survey } from "../../records/survey.ts";
import { listSome } from "../../records/text.ts";
import { scopeRule } from "../../survey/scope.ts";
import type { Audit } from "../context.ts";
import type { Claimed, Finding } from "../finding.ts";
import { proveCandidates } from "../prove/prove.ts";
import { retryClaim } from "../prove/trial.ts";
import type { Toolchain } from "../survey.ts";
import { oldClaim } from "./old-patches.ts";
import { isProduct, type Placed, seedPlacer } from "./place.ts";

/** Holds each of the playbook's bugs to today's proof: by its old patches if they will do, else by new ones. */
export async function trySeeds(audit: Audit, survey: Survey, toolchain: Toolchain): Promise<Finding[]> {
  const open = audit.run.seeds.filter(({ status }) => status === "open");
  if (open.length === 0 || !runsPhase(audit.run, "reconcile")) return [];
  const [placesOf, leftOut] = [seedPlacer(audit, survey), scopeRule(audit.run.scope)];
  // One outside this run's scope stays open for a later run.
  const placed = open
    .map((seed) => ({ seed, place: placesOf(seed)[0] }))
    .filter(({ place }) => !place || !leftOut(place.path));
  const tried = await Promise.all(placed.map(({ seed, place }) => tryOld(audit, toolchain, seed, place)));

  const unsettled = tried.filter((outcome): outcome is Candidate => !("candidate" in outcome));
  const byFolder = groupBy(unsettled, ({ location }) => location.path.replace(/[^/]*$/, "") || "./");
  const proved = await Promise.all(
    [...byFolder].map(([folder, candidates]) =>
      proveCandidates(audit, toolchain, `the playbook's bugs in ${folder}`, candidates),
    ),
  );
  return [...tried.filter((outcome): outcome is Finding => "candidate" in outcome), ...proved.flat()];
}

/** A finding, or a candidate that needs a new test. */
async function tryOld(
  audit: Audit,
  toolchain: Toolchain,
  seed: Seed,
  place: Placed | undefined,
): Promise<Finding | Candidate> {
  const { fingerprint, title, severity, expected, actual, reproduction, places } = seed;
  const { path = "", line = 1, quote = "" }: Partial<Placed> = place ?? places[0] ?? {};
  const candidate: Candidate = {
    ...{ fingerprint, title, severity, expected, actual, reproduction },
    location: { path, line, quote },
    intent: null,
    source: "seed",
    security: false,
    requirement: null,
  };
  const reported = { candidate, batch: path, duplicates: [] };
  const unproven = (status: Unproven["status"], reason: string): Finding => ({ ...reported, status, reason });
  if (!place) {
    const named = listSome(places.map((missing) => missing.path));
    return unproven(
      "rejected",
      `It can't be located: ${named ? `the project has no single file that fits ${named}` : "its report names no file"}.`,
    );
  }
  if (!isProduct(place.role))
    return unproven("inspected", `It is about ${path}, which is not product code, so no test can show it.`);

  const claim = oldClaim(seed);
  const old: Claimed | undefined = claim && {
    ...reported,
    explanation: "The fix that the Quality Playbook wrote.",
    suite: null,
    ...(await retryClaim(audit, toolchain, claim, title)),
  };
  if (old?.trial.outcome === "red-then-green") return old;
  // A test that passes may never have shown anything, so the faulty lines must be gone too.
  if (old?.trial.unshown === "new-tests-pass" && place.isUnfixed === false)
    return unproven("gone", "Its old test passes, and the lines that its fix replaced are gone.");
  if (audit.run.with_model) return candidate;
  // Nobody had run this test. Without its fix or a model, a red could be the test's own fault, so it stays open.
  return unproven(
    "not-run",
    `${old ? "The playbook's patches prove nothing today" : "The playbook left no test"}, and a new proof takes a model.`,
  );
}
