import { randomInt } from "node:crypto";
import { type Proceedings, Ruling } from "./proceedings.ts";
import { isRedAgain, type Witnesses, whyNotGreen } from "./witnesses.ts";

export const REPEATS = 3;
/** An intermittent failure must show `REPEATS` times in this many runs. */
export const INTERMITTENT_RUNS = 20;
/** The accepted chance that an intermittent failure stays away from the green runs by luck. */
const LUCK = 0.001;

/** Runs red and green again, after one of each. */
export async function repeat(court: Proceedings, witnesses: Witnesses): Promise<void> {
  const { claim } = court;
  const isRed = async (): Promise<boolean> => isRedAgain(witnesses, await court.run("red", claim.red));
  const green = async (): Promise<void> => {
    const problem = claim.green && whyNotGreen(witnesses, await court.run("green", claim.green));
    if (problem)
      throw new Ruling(
        "rejected",
        `The test is flaky: with the fix it passed, and then ${problem}. Make it deterministic.`,
        true,
      );
  };
  const red = async (): Promise<void> => {
    if (await isRed()) return;
    throw new Ruling(
      "rejected",
      "The test is flaky: without the fix it does not fail every time. Make it deterministic, or declare the symptom intermittent.",
      true,
    );
  };

  if (claim.symptom !== "intermittent") {
    // In an order that a test can't foresee and ending on red, in case it counts its runs or watches the clock.
    const turns = [green, green];
    turns.splice(randomInt(turns.length + 1), 0, red);
    for (const turn of [...turns, red]) await turn();
    return;
  }
  for (let reds = 1; reds < REPEATS; reds += Number(await isRed())) {
    if (court.timesRun("red") >= INTERMITTENT_RUNS) {
      throw new Ruling(
        "rejected",
        `The test failed ${reds} of ${INTERMITTENT_RUNS} times, too seldom to prove anything.`,
        true,
      );
    }
  }
  for (let run = runsToShowAbsence(court); run > 1; run--) await green();
}

/** How many runs in a row must pass to show that the failure is gone. Ask after the red runs. */
export function runsToShowAbsence(court: Proceedings): number {
  if (court.claim.symptom !== "intermittent") return 1;
  // Estimated on the low side, as if one more run had failed to fail.
  const failureRate = (REPEATS - 1) / (court.timesRun("red") + 1);
  return Math.ceil(Math.log(LUCK) / Math.log(1 - failureRate));
}
