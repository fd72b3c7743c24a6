import { clip, oneLine } from "../../records/text.ts";
import { likeness } from "../../survey/examples/compare.ts";
import { type Standing, standAlone, standingsOf } from "../../survey/examples/dependencies.ts";
import type { Session, Statement } from "../../survey/examples/example.ts";
import type { Dialect, Observation } from "./dialect.ts";

export type Judgement = { outcome: "passed" | "wrong" } | { outcome: "skipped"; reason: string };

export const skipped = (reason: string): Judgement => ({ outcome: "skipped", reason });

/** What no run can vary, and so no second look can expose. */
const OF_THE_MACHINE = /\bprocess\.|__(dirname|filename|file__|version__)|import\.meta|\bsys\.|\.version\b/i;

/** Judges each statement of a session. Every doubt goes to the example. */
export function judge(session: Session, seen: Observation[], dialect: Dialect): Judgement[] {
  const { statements } = session;
  const standings = standingsOf(
    statements,
    (at) =>
      !seen[at] ||
      Boolean(seen[at].error ?? seen[at].consulted) ||
      OF_THE_MACHINE.test(statements[at]?.code ?? ""),
    (statement) => dialect.importsProduct(session, statement),
  );
  const isAlone = standAlone(statements);
  return statements.map((statement, at) => {
    const judgement = judgeOne(session, statement, seen[at], standings[at] as Standing);
    return judgement.outcome === "wrong" && session.language === "javascript" && !isAlone[at]
      ? skipped("its variables may stand for any value, and not the ones that earlier code left")
      : judgement;
  });
}

function judgeOne(
  { language }: Session,
  { code, sketch, promise, isDisclaimed }: Statement,
  seen: Observation | undefined,
  { spoiledBy, usesProduct }: Standing,
): Judgement {
  if (sketch) return skipped(sketch);
  if (!promise?.expression) return skipped("its result is not one literal value of one expression");
  if (!seen) return skipped("the process ended before it");
  if (seen.error) return skipped(`it can't run as written (${clip(oneLine(seen.error), 200)})`);
  if (seen.matches) return { outcome: "passed" };
  // Python's older dictionaries had no order, and its sets have none.
  const ignoresOrder = language === "python" && !/sort|revers/i.test(code);
  const found =
    seen.check === "raises"
      ? "wrong"
      : seen.values && likeness(seen.values.documented, seen.values.actual, ignoresOrder);
  if (found === "same") return { outcome: "passed" };
  if (seen.consulted) return skipped(`it depends on ${seen.consulted}`);
  if (OF_THE_MACHINE.test(code)) return skipped("it depends on the machine or the version");
  if (!found) return skipped("its result is not plain data, and prints differently");
  if (found !== "wrong") return skipped(found);
  if (isDisclaimed) return skipped("the text beside it says that it may not hold here");
  if (spoiledBy !== undefined)
    return skipped(`it may rely on line ${spoiledBy}, which did not run or gives no steady result`);
  return usesProduct ? { outcome: "wrong" } : skipped("it does not use the project's code");
}
