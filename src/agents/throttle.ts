import { setTimeout as sleep } from "node:timers/promises";

/** Higher priorities go first, and equal ones by their arrival. */
export interface Place {
  priority: number;
  arrival: number;
}

interface Waiter extends Place {
  start(): void;
}

const isAhead = (one: Place, other: Place): boolean =>
  one.priority === other.priority ? one.arrival < other.arrival : one.priority > other.priority;

/** Limits how many calls run at once: half as many after a rate limit, and slowly more again after successes. */
export class Throttle {
  private limit: number;
  private running = 0;
  private quietUntil = 0;
  private readonly waiting: Waiter[] = [];

  constructor(private readonly most: number) {
    this.limit = most;
  }

  async run<T>(place: Place, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      const at = this.waiting.findLastIndex((waiter) => isAhead(waiter, place));
      this.waiting.splice(at + 1, 0, { ...place, start });
      this.admit();
    });
    try {
      while (Date.now() < this.quietUntil) await sleep(this.quietUntil - Date.now());
      return await work();
    } finally {
      this.running--;
      this.admit();
    }
  }

  succeeded(): void {
    this.limit = Math.min(this.most, this.limit + 1 / this.limit);
  }

  /** False if calls were already held back: those that were running together met the same limit. */
  slowDown(waitMs: number): boolean {
    const isNews = Date.now() >= this.quietUntil;
    if (isNews) this.limit = Math.max(1, this.limit / 2);
    this.quietUntil = Math.max(this.quietUntil, Date.now() + waitMs);
    return isNews;
  }

  /** After a turn, so that all the orders which one answer leads to, or wakes, are in their places. */
  private admit(): void {
    setImmediate(() => {
      while (this.waiting.length > 0 && this.running < Math.floor(this.limit)) {
        this.running++;
        this.waiting.shift()?.start();
      }
    });
  }
}
