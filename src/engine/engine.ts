import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { cached } from "../records/collections.ts";
import { type Decided, Decision, type DecisionSpec } from "./decision.ts";
import { idOf, type Key } from "./key.ts";
import { Order, type OrderResult, type OrderSpec } from "./order.ts";
import { resultNameOf, type StepSpec } from "./step.ts";
import type { Log, Store } from "./store.ts";

/** An act on the outside world, which a kill may interrupt at any point. */
interface EffectSpec {
  key: Key;
  /** Looks at the world, not at our records. */
  happened(): Promise<boolean>;
  act(): Promise<void>;
}

export type ProgressEvent =
  | { type: "notice"; text: string }
  | { type: "started"; id: string; title: string }
  | { type: "finished"; id: string; summary?: string };

export interface EngineOptions {
  store: Store;
  run: { id: string; snapshot: string; sample?: string };
  runsTests: boolean;
  /** Makes one attempt at an order. False leaves it open; without a driver, all stay open. */
  drive?(order: Order): Promise<boolean>;
  /** The id of an order. The pass ends as soon as it reaches that one, and says nothing about the rest. */
  until?: string;
  onProgress?(event: ProgressEvent): void;
}

/** Where a pipeline stands once nothing more can be done. */
export interface Pass<T> {
  /** Set when the pipeline ran to its end. */
  result?: T;
  /** Every order reached, in the pipeline's own order. */
  orders: Order[];
  open: Order[];
  decisions: Decision[];
  /** The titles of steps that wait for a command that runs tests. */
  heldSteps: string[];
  /** Exhausted orders and failed steps, which `retry` would try again. */
  failures: number;
}

const forever = <T>(): Promise<T> => new Promise(() => {});
const retriesOf = (store: Store, runId: string): Log<null> => store.log(`retries/${runId}`, z.null());

/** Starts a new round, in which a run's failed attempts no longer count. */
export const retry = (store: Store, runId: string): void => retriesOf(store, runId).append(null);

/**
 * Runs a pipeline as far as it can go. What is stored returns at once; a verb that must wait never settles,
 * so other branches go on. To resume is to make a new pass.
 */
export async function runPass<T>(
  options: EngineOptions,
  pipeline: (engine: Engine) => Promise<T>,
): Promise<Pass<T>> {
  const engine = new Engine(options);
  let ending: { result: T } | { error: unknown } | undefined;
  pipeline(engine).then(
    (result) => {
      ending = { result };
    },
    (error) => {
      ending = { error };
      engine.halted = true;
    },
  );
  await engine.quiet();
  if (ending && "error" in ending) throw ending.error;
  const { state } = engine;
  const waiting = state.open.length + state.decisions.length + state.heldSteps.length;
  if (!ending && !engine.halted && waiting === 0)
    throw new Error("The pipeline is unfinished, but waits for nothing. It may await only verbs.");
  return { ...state, ...ending };
}

export class Engine {
  readonly state: Pass<never> = { orders: [], open: [], decisions: [], heldSteps: [], failures: 0 };
  /** Once set, running work finishes and is stored, but no more starts. */
  halted = false;
  private readonly running = new Set<Promise<unknown>>();
  private readonly started = new Map<string, Promise<unknown>>();
  private readonly round: string;
  private readonly store: Store;

  constructor(private readonly options: EngineOptions) {
    this.store = options.store;
    this.round = `${options.run.id}.${retriesOf(options.store, options.run.id).end}`;
  }

  step<T>(spec: StepSpec<T>): Promise<T> {
    const id = idOf(spec.key);
    const [name, attemptName] = [resultNameOf(id), `attempts/${id}/${this.round}`];
    return this.once(id, async () => {
      let result = this.store.read(name, spec.schema) ?? this.store.read(attemptName, spec.schema);
      if (result === undefined && spec.runsTests && !this.options.runsTests)
        return this.wait(this.state.heldSteps, spec.title);
      result ??= await this.track(async () => {
        this.options.onProgress?.({ type: "started", id, title: spec.title });
        const fresh = await spec.work();
        this.options.onProgress?.({ type: "finished", id, summary: spec.summarise?.(fresh) });
        return this.store.settle(spec.isFailure?.(fresh) ? attemptName : name, spec.schema, fresh);
      });
      if (spec.isFailure?.(result)) this.state.failures++;
      return result;
    });
  }

  order<A, R>(spec: OrderSpec<A, R>): Promise<OrderResult<R>> {
    const order = new Order(spec, {
      store: this.store,
      snapshot: this.options.run.snapshot,
      round: this.round,
      sample: this.options.run.sample,
    });
    const { drive, until } = this.options;
    return this.once(order.id, async () => {
      this.state.orders.push(order);
      this.halted ||= order.id === until;
      for (;;) {
        const result = order.result();
        if (result && "failure" in result) this.state.failures++;
        if (result) return this.halted ? forever() : result;
        if (!drive || !(await this.track(() => drive(order)))) return this.wait(this.state.open, order);
      }
    });
  }

  decision<C extends string>(spec: DecisionSpec<C>): Promise<Decided<C>> {
    const decision = new Decision(spec, this.store);
    return this.once(
      decision.id,
      async () => (decision.result() as Decided<C> | undefined) ?? this.wait(this.state.decisions, decision),
    );
  }

  /** Records the intent, looks whether it already happened, and only then acts. */
  effect({ key, happened, act }: EffectSpec): Promise<void> {
    return this.once(idOf(key), () =>
      this.track(async () => {
        const intent = `effects/${idOf(key)}`;
        if (!this.store.read(intent, z.object({})))
          this.store.create(intent, { kind: key.kind, path: key.path });
        if (!(await happened())) await act();
      }),
    );
  }

  /**
   * Decides, once for all processes and runs, what depends on who came first. `next` sees all that was decided
   * so far and returns what is still missing, if anything.
   */
  ledger<T>(name: string, schema: z.ZodType<T>, next: (entries: T[]) => T | undefined): T[] {
    const log = this.store.log(`ledgers/${name}`, schema);
    for (;;) {
      const { end } = log;
      const entries = log.all();
      const entry = next(entries);
      if (entry === undefined) return entries;
      log.appendAfter(end, entry);
    }
  }

  /** Settles when nothing is running after a turn of the event loop. */
  async quiet(): Promise<void> {
    do {
      await Promise.allSettled(this.running);
      await nextTurn();
    } while (this.running.size > 0);
  }

  private once<T>(id: string, start: () => Promise<T>): Promise<T> {
    return this.halted ? forever() : (cached(this.started, id, start) as Promise<T>);
  }

  private track<T>(work: () => Promise<T>): Promise<T> {
    const promise = work().finally(() => this.running.delete(promise));
    this.running.add(promise);
    return promise;
  }

  private wait<T>(list: T[], item: T): Promise<never> {
    list.push(item);
    return forever();
  }
}
