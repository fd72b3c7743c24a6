import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Status } from "../src/app/status.ts";
import { EXIT } from "../src/records/failure.ts";
import { emptyFolder, median, PROOFBOOK, type Setting, timeNode } from "./speed-clock.ts";

export function fileWith(content: string | object): string {
  const file = join(emptyFolder(), "input");
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

/** Runs commands in one project, and notes their seconds under a label each. */
export class Stopwatch {
  readonly seconds = new Map<string, number>();

  constructor(
    readonly setting: Setting,
    private readonly repeats: number,
  ) {}

  /** Runs a command without noting it. */
  run(args: string[], exitCodes?: number[]): ReturnType<typeof timeNode> {
    return timeNode(this.setting, [PROOFBOOK, ...args], exitCodes);
  }

  once(label: string, args: string[], exitCodes?: number[]): void {
    this.seconds.set(label, this.run(args, exitCodes).seconds);
  }

  /** Notes the median. */
  async repeated(label: string, time: () => number | Promise<number>): Promise<void> {
    const runs: number[] = [];
    while (runs.length < this.repeats) runs.push(await time());
    this.seconds.set(label, median(runs));
  }

  quick(label: string, args: () => string[]): Promise<void> {
    return this.repeated(label, () => this.run(args()).seconds);
  }

  status(): Status {
    return JSON.parse(this.run(["next", "--json"], [EXIT.done]).stdout);
  }

  openOrder(kind: string): Status["orders"][number] {
    const order = this.status().orders.find((open) => open.kind === kind);
    if (!order) throw new Error(`No order of the kind ${kind} is open.`);
    return order;
  }
}
