import { z } from "zod";
import { describeIssues } from "../records/failure.ts";
import { fingerprint } from "../records/hash.ts";
import { StoredClaim } from "../records/receipt.ts";
import { idOf, type Key } from "./key.ts";
import { eagerSteps, type StepRunner } from "./step.ts";
import type { Log, Store } from "./store.ts";

/** Claims by name, each taken from the order's workspace. */
export type Claims = Record<string, StoredClaim>;

export type Checked<R> = { value: R; dropped: string[] } | { refused: string[] };

export interface Examination {
  holds: boolean;
  /** What the program saw, for the model to act on. */
  report: string;
}

export const WORK = "work";

interface CheckContext {
  claims: Claims;
  /** The answer was given on another snapshot. */
  reused: boolean;
  /** Why the work that came with the answer does not hold. */
  fault?: string;
}

/** Work for a model. `A` is its answer, and `R` what the checker makes of it. */
export interface OrderSpec<A, R> {
  key: Key;
  title: string;
  /** Chooses its model in the settings. */
  role: string;
  /**
   * Reading runs nothing, and probing may run code in a workspace. Writing also makes claims from it, one by
   * one. Changing hands in all that is changed there together with the answer, as the claim `WORK`.
   */
  access: "read" | "probe" | "write" | "change";
  /** The files that its workspace starts with, where those are not the run's snapshot. */
  tree?: string;
  /** Instructions and data. Whoever delivers the order adds how to run commands and how to answer. */
  prompt(): string;
  schema: z.ZodType<A>;
  /** Runs no code, because every replay calls it again. */
  check(answer: A, context: CheckContext): Checked<R>;
  /** How to make a claim, where it is not a test with its fix. `{{claim}}` stands for the command. */
  claiming?: string;
  /** Runs a claim's tests. */
  examine?(name: string, claim: StoredClaim, step: StepRunner): Promise<Examination>;
}

export type OrderResult<R> = { value: R; dropped: string[] } | { failure: string };

type Accepted<R> = { value: R; dropped: string[]; stored: Answer };

export type Submitted =
  | { accepted: true; dropped: string[]; already?: true }
  | { accepted: false; reasons: string[]; triesLeft: number };

export const Answer = z.object({
  kind: z.string(),
  path: z.string(),
  answer: z.unknown(),
  claims: z.record(z.string(), StoredClaim),
  snapshot: z.string(),
  agent: z.string(),
  prompt_sha256: z.string(),
  sample: z.string().optional(),
});
export type Answer = z.infer<typeof Answer>;

const Refusal = z.object({ round: z.string(), reasons: z.array(z.string()), final: z.boolean().optional() });
const Lease = z.object({ until: z.number() });
const HeldClaim = z.object({ name: z.string(), claim: StoredClaim });

export const MAX_TRIES = 3;
const MAX_REASONS = 20;

/** The answer that an order was last given, also if the pipeline has since moved past it. */
export function storedAnswer(store: Store, id: string): Answer | undefined {
  const answers = /^[\w-]+$/.test(id) ? store.log(`orders/${id}/answers`, Answer) : undefined;
  return answers?.at(answers.end);
}

export const isSameAnswer = (stored: Answer, text: string): boolean =>
  fingerprint(stored.answer) === fingerprint(parseAnswer(text));

/** Where an order stands in one round of one run. */
interface OrderScope {
  store: Store;
  snapshot: string;
  round: string;
  /** Set for an independent run, which takes no answer or claim that was given outside its own sample. */
  sample?: string;
}

/** An order, bound to its stored answers and attempts. */
export class Order<A = unknown, R = unknown> {
  readonly id: string;
  private readonly answers: Log<Answer>;
  private readonly refusalLog: Log<z.infer<typeof Refusal>>;
  private readonly claimLog: Log<z.infer<typeof HeldClaim>>;
  private standing?: Accepted<R>;

  constructor(
    readonly spec: OrderSpec<A, R>,
    private readonly scope: OrderScope,
  ) {
    this.id = idOf(spec.key, 12);
    this.answers = scope.store.log(`orders/${this.id}/answers`, Answer);
    this.refusalLog = scope.store.log(`orders/${this.id}/refusals`, Refusal);
    const claims = `claims-${scope.snapshot.slice(0, 12)}${scope.sample ?? ""}`;
    this.claimLog = scope.store.log(`orders/${this.id}/${claims}`, HeldClaim);
  }

  /** Such orders finish what has been paid for, so they go first. */
  get isWriting(): boolean {
    return this.spec.access === "write";
  }

  /** The accepted answer, if it still passes the checker on this snapshot. */
  accepted(): Accepted<R> | undefined {
    // One that passes is never replaced, so it is checked once.
    this.standing ??= this.checkStored();
    return this.standing;
  }

  private checkStored(): Accepted<R> | undefined {
    const stored = this.answers.at(this.answers.end);
    const { sample } = this.scope;
    if (!stored || (sample && stored.sample !== sample)) return undefined;
    const checked = this.check(stored.answer, {
      claims: stored.claims,
      reused: stored.snapshot !== this.scope.snapshot,
    });
    return "refused" in checked ? undefined : { ...checked, stored };
  }

  /** Undefined while the order is open. */
  result(): OrderResult<R> | undefined {
    const accepted = this.accepted();
    if (accepted) return { value: accepted.value, dropped: accepted.dropped };
    const refusals = this.refusalLog.all().filter(({ round }) => round === this.scope.round);
    const ending = refusals.find(({ final }) => final);
    if (ending) return { failure: ending.reasons.join(" ") };
    if (refusals.length < MAX_TRIES) return undefined;
    return {
      failure: `${MAX_TRIES} answers were refused, the last because: ${refusals.at(-1)?.reasons.join(" ")}`,
    };
  }

  /** The reasons given for each refused answer of this round. */
  refusals(): string[][] {
    return this.refusalLog
      .all()
      .filter(({ round, final }) => !final && round === this.scope.round)
      .map(({ reasons }) => reasons);
  }

  /** The claims that have held so far. A later one replaces an earlier one of its name. */
  claims(): Claims {
    return Object.fromEntries(this.claimLog.all().map(({ name, claim }) => [name, claim]));
  }

  /** Runs a claim, and keeps it for the answer if it holds. Trying is free: it uses up no attempt. */
  async claim(name: string, claim: StoredClaim): Promise<Examination> {
    const examination = await this.examine(name, claim);
    if (examination.holds) this.claimLog.append({ name, claim });
    return examination;
  }

  async examine(name: string, claim: StoredClaim): Promise<Examination> {
    if (!this.spec.examine) return { holds: false, report: "This order takes no claims." };
    return this.spec.examine(name, claim, eagerSteps(this.scope.store));
  }

  /** Submits an answer together with the work that it speaks of. */
  async submitWork(text: string, agent: string, work: StoredClaim): Promise<Submitted> {
    const { holds, report } = await this.examine(WORK, work);
    return this.submit(text, agent, holds ? { claims: { [WORK]: work } } : { claims: {}, fault: report });
  }

  /** Checks an answer and stores it. Of two given at once, the first to be stored stands. */
  submit(
    text: string,
    agent: string,
    brought: Omit<CheckContext, "reused"> = { claims: this.claims() },
  ): Submitted {
    const answer = parseAnswer(text);
    const end = this.answers.end;
    const earlier = this.accepted();
    if (earlier) {
      if (isSameAnswer(earlier.stored, text))
        return { accepted: true, dropped: earlier.dropped, already: true };
      return {
        accepted: false,
        reasons: ["This order already has an accepted answer, which stands."],
        triesLeft: 0,
      };
    }
    // The pipeline has gone on without it.
    const closed = this.result();
    if (closed && "failure" in closed)
      return { accepted: false, reasons: [`This order is closed: ${closed.failure}`], triesLeft: 0 };
    const checked =
      answer instanceof Error
        ? { refused: [answer.message] }
        : this.check(answer, { ...brought, reused: false });
    if ("refused" in checked) return this.refuse(checked.refused.slice(0, MAX_REASONS));
    const { kind, path } = this.spec.key;
    const record = {
      kind,
      path,
      answer,
      claims: brought.claims,
      snapshot: this.scope.snapshot,
      agent,
      sample: this.scope.sample,
      prompt_sha256: fingerprint(this.spec.prompt()),
    };
    return this.answers.appendAfter(end, record)
      ? { accepted: true, dropped: checked.dropped }
      : this.submit(text, agent, brought);
  }

  /** Counts an attempt that gave no usable answer. */
  refuse(reasons: string[]): Submitted {
    this.refusalLog.append({ round: this.scope.round, reasons });
    return { accepted: false, reasons, triesLeft: Math.max(MAX_TRIES - this.refusals().length, 0) };
  }

  /** Closes the order for this round, for a reason that is not the model's answer. */
  giveUp(reason: string): void {
    this.refusalLog.append({ round: this.scope.round, reasons: [reason], final: true });
  }

  /** Reserves the order for one worker, unless another has it. The lease ends by itself, as the worker may die. */
  lease(durationMs: number): boolean {
    const leases = this.scope.store.log(`orders/${this.id}/leases-${this.scope.round}`, Lease);
    const { end } = leases;
    return (
      (leases.at(end)?.until ?? 0) <= Date.now() &&
      leases.appendAfter(end, { until: Date.now() + durationMs })
    );
  }

  private check(answer: unknown, context: CheckContext): Checked<R> {
    const parsed = this.spec.schema.safeParse(answer);
    if (parsed.success) return this.spec.check(parsed.data, context);
    return {
      refused: describeIssues(parsed.error).map((issue) => `The answer does not match the schema. ${issue}.`),
    };
  }
}

/** Models often wrap their JSON in a code block, among sentences and other blocks. No line of JSON starts with a fence. */
function parseAnswer(text: string): unknown {
  const blocks = text.split(/^```/m).filter((_, at) => at % 2 === 1);
  const last = (opening: RegExp): string | undefined =>
    blocks.findLast((block) => opening.test(block))?.replace(opening, "");
  const fenced = last(/^json\s/i) ?? last(/^\s+(?=\{)/) ?? last(/^\s/);
  try {
    return JSON.parse(text.trimStart().startsWith("{") ? text : (fenced ?? text));
  } catch (error) {
    return new Error(
      `The answer is not JSON (${(error as Error).message}). Give one JSON object that matches the schema.`,
    );
  }
}
