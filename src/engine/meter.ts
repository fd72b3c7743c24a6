import { groupBy, sum } from "../records/collections.ts";
import { type Budget, Call, CallEnd, type Spent, tokensOf } from "../records/spending.ts";
import type { Log, Store } from "./store.ts";

/** What an order is assumed to take until the run has finished one of its kind. */
export const ASSUMED = { tokens: 60_000, dollars: 1, minutes: 4, orders: 1 };

interface Metered {
  call: Call;
  end?: CallEnd;
}

export interface PhaseUsage {
  phase: string;
  calls: number;
  tokens: number;
  cachedTokens: number;
  /** Null unless every call's cost is known. */
  dollars: number | null;
  minutes: number;
  /** Calls whose tokens are an estimate, because the agent gave none or was killed. */
  estimated: number;
}

/** A run's spending: the sum of its stored calls. One that never reported counts as what it was expected to take. */
export class Meter {
  private readonly log: Log<Call>;
  private readonly calls: Metered[];

  constructor(
    private readonly store: Store,
    private readonly runId: string,
  ) {
    this.log = store.log(`calls/${runId}`, Call);
    this.calls = this.log.all().map((call) => ({ call, end: store.read(this.endName(call), CallEnd) }));
  }

  /** Records a call before it is made, and returns the way to record its end. */
  begin(order: { id: string; kind: string }, agent: string): (end: Omit<CallEnd, "duration_ms">) => void {
    const { id, kind } = order;
    const metered: Metered = {
      call: {
        order: id,
        kind,
        agent,
        started_at: Date.now(),
        expected_tokens: this.expected("tokens", kind),
      },
    };
    this.log.append(metered.call);
    this.calls.push(metered);
    return (end) => {
      metered.end = { ...end, duration_ms: Date.now() - metered.call.started_at };
      this.store.create(this.endName(metered.call), metered.end);
    };
  }

  spent(unit: Budget["unit"]): number {
    if (unit === "minutes") return elapsedMinutes(this.calls, this.expected(unit));
    if (unit === "tokens") return sum(this.charged().map(tokensCharged));
    return sum(
      this.charged().map((metered) => amountOf(unit, metered) ?? this.expected(unit, metered.call.kind)),
    );
  }

  /** The average of this run's calls of a kind; failing that, of all its calls. */
  expected(unit: Budget["unit"], kind?: string): number {
    const known = (calls: Metered[]): number[] => calls.flatMap((metered) => amountOf(unit, metered) ?? []);
    const charged = this.charged();
    const alike = known(charged.filter(({ call }) => call.kind === kind));
    const amounts = alike.length ? alike : known(charged);
    return amounts.length ? sum(amounts) / amounts.length : ASSUMED[unit];
  }

  byPhase(): PhaseUsage[] {
    return [...groupBy(this.charged(), ({ call }) => call.kind)].map(([phase, calls]) => {
      const costs = calls.flatMap((metered) => amountOf("dollars", metered) ?? []);
      return {
        phase,
        calls: calls.length,
        tokens: Math.round(sum(calls.map(tokensCharged))),
        cachedTokens: sum(calls.map(({ end }) => end?.usage?.cached_tokens ?? 0)),
        dollars: costs.length === calls.length ? sum(costs) : null,
        minutes: elapsedMinutes(calls, this.expected("minutes")),
        estimated: calls.filter(({ end }) => !end?.usage).length,
      };
    });
  }

  /** Null if no call was made. */
  total(): Spent | null {
    const phases = this.byPhase();
    const of = (field: keyof Spent): number => sum(phases.map((phase) => phase[field] ?? 0));
    if (phases.length === 0) return null;
    return {
      calls: of("calls"),
      tokens: of("tokens"),
      dollars: phases.some(({ dollars }) => dollars === null) ? null : of("dollars"),
      minutes: this.spent("minutes"),
      estimated: of("estimated"),
    };
  }

  /** The calls that have not ended. A killed process leaves its own here for ever. */
  unended(): Call[] {
    return this.calls.flatMap(({ call, end }) => (end ? [] : [call]));
  }

  /** From the start of the first call of a kind to the end of the last, as far as they are known. */
  periodOf(kind: string): { start?: number; end?: number } {
    const calls = this.charged().filter(({ call }) => call.kind === kind);
    const ends = calls.flatMap(({ call, end }) => (end ? [call.started_at + end.duration_ms] : []));
    return { start: calls[0]?.call.started_at, end: ends.length ? Math.max(...ends) : undefined };
  }

  private charged(): Metered[] {
    return this.calls.filter(({ end }) => end?.reached_model !== false);
  }

  private endName({ order, started_at }: Call): string {
    return `calls/${this.runId}/${order}-${started_at}`;
  }
}

function amountOf(unit: Budget["unit"], { end }: Metered): number | undefined {
  if (unit === "orders") return 1;
  if (unit === "minutes") return end && end.duration_ms / 60_000;
  return end?.usage ? (unit === "tokens" ? tokensOf(end.usage) : end.usage.dollars) : undefined;
}

const tokensCharged = (metered: Metered): number =>
  amountOf("tokens", metered) ?? metered.call.expected_tokens;

/** The time during which at least one call was running. Calls are in the order of their starts. */
function elapsedMinutes(calls: Metered[], expectedMinutes: number): number {
  let [total, coveredUntil] = [0, 0];
  for (const { call, end } of calls) {
    const until = end
      ? call.started_at + end.duration_ms
      : Math.min(Date.now(), call.started_at + 60_000 * expectedMinutes);
    total += Math.max(0, until - Math.max(call.started_at, coveredUntil));
    coveredUntil = Math.max(coveredUntil, until);
  }
  return total / 60_000;
}
