import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Reply } from "../agents/agent.ts";
import { type Audited, audit } from "../app/audit/audit.ts";
import { type Context, isForeign, openContext } from "../app/context.ts";
import type { DrivingRequest } from "../app/driving/driving.ts";
import { report } from "../app/results/report.ts";
import type { Overrides } from "../app/settings.ts";
import { OUTPUT } from "../records/audit.ts";
import { cannotRun } from "../records/failure.ts";
import { Login } from "./address.ts";
import { Checkpoint } from "./checkpoint.ts";
import { clone } from "./clone.ts";
import { installDependencies } from "./install/install.ts";
import { nameOf, type Outcome, type Repository } from "./job.ts";
import type { Outfit } from "./outfit.ts";
import { pauseWhileSpent, readQuota, withinQuota } from "./quota.ts";
import { withCheckoutFolder } from "./scratch.ts";
import type { Fleet } from "./server.ts";

export interface Policy {
  /** The folders from which a job may name a repository. */
  allowLocal: string[];
  /** With `try`, an audit goes on although its dependencies could not be installed. */
  install: "require" | "try" | "off";
  allowUnproven?: boolean;
  leaseMs: number;
}

interface Attempt extends Policy, Outfit {
  fleet: Fleet;
  /** Once it aborts, open orders end and no more start. */
  signal: AbortSignal;
  log(text: string): void;
}

/** An audit that stopped for no fault of its repository. With `fault`, the worker can't go on. */
interface Interruption {
  interrupted: string;
  fault?: boolean;
}

/** The report without private bugs. Git's rule for the folder's own report covers this name too. */
export const SHARED_REPORT = `${OUTPUT.report}.shared`;
/** For a repository that has a `quality` folder of its own. */
const SPARE_OUTPUT = "proofbook-quality";

/** Clones a repository, and audits it from its checkpoint on. It throws if the repository is at fault. */
export function attemptAudit(
  id: string,
  repository: Repository,
  attempt: Attempt,
): Promise<Outcome | Interruption> {
  const { fleet, allowUnproven } = attempt;
  return withCheckoutFolder(nameOf(repository), async (folder) => {
    const checkpoint = await Checkpoint.takeOver(fleet, id);
    const login = Login.safeParse(await fleet.redis.hgetall(fleet.key("login", id))).data;
    const ref = checkpoint.pinned ?? repository.ref;
    const commit = await clone({ url: repository.url, login }, ref, folder, attempt.allowLocal);
    await install(folder, attempt);
    const { context, overrides } = await openCheckout(folder, attempt.overrides);
    await checkpoint.restore(context.outputDir, commit);
    try {
      const audited = await audit(folder, {
        effort: repository.effort,
        overrides,
        allowUnproven,
        around: sharingQuota(attempt, checkpoint),
        // What a failed save missed goes with the next one, which comes before anything more is spent.
        onProgress: ({ type }) => type === "finished" && checkpoint.save().catch(() => {}),
      });
      const { result } = audited.pass;
      if (!result) return await interruptionOf(audited, attempt);
      await writeSharedReport(context);
      return { commit, bugs: result.bugs.length + result.contradictions.length, gaps: result.gaps };
    } finally {
      await checkpoint.save();
    }
  });
}

async function install(folder: string, { install: mode, sandbox, log }: Attempt): Promise<void> {
  const [problem] = mode === "off" ? [] : await installDependencies(folder, sandbox);
  if (problem && mode === "require")
    throw cannotRun(`${problem} Nothing more was spent. A worker with --install try audits it anyway.`);
  if (problem) log(problem);
}

async function openCheckout(
  folder: string,
  given: Overrides,
): Promise<{ context: Context; overrides: Overrides }> {
  const context = await openContext(folder, given);
  if (!isForeign(context.outputDir)) return { context, overrides: given };
  const overrides = { ...given, output: SPARE_OUTPUT };
  return { context: await openContext(folder, overrides), overrides };
}

async function writeSharedReport(context: Context): Promise<void> {
  const out = join(context.outputDir, SHARED_REPORT);
  // The repository may have brought a link of that name, and `report` writes wherever it is told.
  rmSync(out, { recursive: true, force: true });
  await report(context, { format: "html", out });
}

/** The driver pauses at once on a setback that needs the user. */
const HELD_BACK = {
  setback: { cause: "setup", message: "The fleet let no more orders start." },
} satisfies Reply;

function sharingQuota({ fleet, leaseMs, signal }: Attempt, checkpoint: Checkpoint): DrivingRequest["around"] {
  return async (call, expect) => {
    await checkpoint.save();
    const expected = { orders: 1, tokens: expect("tokens"), dollars: expect("dollars") };
    const reply = await withinQuota(fleet, { expected, leaseMs, signal }, call);
    return typeof reply === "string" ? HELD_BACK : reply;
  };
}

async function interruptionOf(
  { paused, status }: Audited,
  { fleet, signal }: Attempt,
): Promise<Interruption> {
  if (!paused) throw cannotRun(`The audit stopped short. ${status.next}`);
  const said = `${paused.agent}: ${paused.message}`;
  if (paused.cause === "error" || paused.cause === "timeout") throw cannotRun(said);
  if (paused.message !== HELD_BACK.setback.message)
    return { interrupted: said, fault: paused.cause === "setup" };
  if ((await readQuota(fleet)).isSpent) await pauseWhileSpent(fleet);
  return { interrupted: signal.aborted ? "This worker is stopping." : "The fleet's budget is spent." };
}
