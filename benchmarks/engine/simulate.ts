// Runs an audit's own code at sizes where running its tests would take hours.
import type { AuditSession } from "../../src/app/audit/session.ts";
import { auditPipeline } from "../../src/audit/pipeline.ts";
import type { Pass } from "../../src/engine/engine.ts";
import type { Order } from "../../src/engine/order.ts";
import type { StepSpec } from "../../src/engine/step.ts";
import type { AuditResult } from "../../src/records/audit.ts";
import type { SuiteCheck, Trial } from "../../src/records/receipt.ts";
import { type Size, workFor } from "./model.ts";
import { upTo } from "./project.ts";

const TRIAL: Trial = {
  outcome: "red-then-green",
  reason: "Assumed.",
  flaky: false,
  feature: false,
  tests: [{ file: "test/any.test.js", name: "works" }],
  revised_tests: [],
  versions: [],
  executions: (["red", "green"] as const).flatMap((phase) =>
    upTo(3).map((at) => ({
      phase,
      command: "node --test",
      exit_code: Number(phase === "red"),
      passed: phase === "green",
      duration_ms: 100,
      ...(at === 0 && { output: "A line of the runner's output.\n".repeat(30) }),
    })),
  ),
};

const KEPT: SuiteCheck = {
  outcome: "kept",
  reason: "Assumed.",
  checked: "pooled",
  pool_size: 1,
  commands: ["node --test"],
  baseline_passed: 1,
  flaky_tests: [],
};

/** Stand-ins for the steps that run tests. `asked` is the list in the step's key: its claims or fixes. */
const ASSUMED: Record<string, (asked: unknown[]) => unknown> = {
  trial: () => TRIAL,
  suite: (claims) => claims.map(() => KEPT),
  cures: (fixes) => fixes.map(() => false),
  "written-tests": () => ({ command: "node --test", results: [] }),
};

/** Takes an audit as far as it goes, answering at once each order that `answers` lets through. */
export function simulate(
  session: AuditSession,
  size: Size,
  answers: (order: Order) => boolean = () => true,
): Promise<Pass<AuditResult>> {
  const drive = async (order: Order): Promise<boolean> => {
    if (!answers(order)) return false;
    const { answer, claims = {} } = workFor(order, session.context.project.dir, size);
    const held = Object.entries(claims).map(([name, claim]) => [name, { ...claim, symptom: "failure" }]);
    const submitted = order.submit(JSON.stringify(answer), "mock", { claims: Object.fromEntries(held) });
    if (!submitted.accepted) throw new Error(`${order.spec.title}: ${submitted.reasons.join(" ")}`);
    return true;
  };
  return session.passOf(
    (audit) => {
      const step = audit.engine.step.bind(audit.engine);
      audit.engine.step = <T>(spec: StepSpec<T>): Promise<T> => {
        const assumed = ASSUMED[spec.key.kind];
        const work = async (): Promise<T> => assumed?.((spec.key.inputs as unknown[][])[1] ?? []) as T;
        return step(assumed ? { ...spec, work } : spec);
      };
      return auditPipeline(audit);
    },
    { runsTests: true, drive },
  );
}
