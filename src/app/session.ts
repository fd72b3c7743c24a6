import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Desk, type Launcher } from "../engine/desk.ts";
import type { EngineOptions, Pass } from "../engine/engine.ts";
import type { PhaseUsage } from "../engine/meter.ts";
import { type Order, WORK } from "../engine/order.ts";
import type { Store } from "../engine/store.ts";
import type { Lab } from "../proof/lab.ts";
import { PersonalSettings } from "../records/settings.ts";
import { readJson, realPath, toJson, writeAtomically } from "../workspace/files.ts";
import { cacheHome } from "../workspace/project.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Context } from "./context.ts";
import { explicitSettings, type Overrides, resolveSettings } from "./settings.ts";

/** What a run was told about agents and running tests, which holds for the rest of it. */
const Remembered = z.object({ ...PersonalSettings.shape, testTimeoutSeconds: z.number().optional() });

export type PassOptions = Pick<EngineOptions, "runsTests" | "drive" | "until" | "onProgress">;

/** Where a run keeps its files. */
export interface Places {
  /** What the user reads, inside the project. */
  folder: string;
  /** Each attempt's prompt and answer, within `folder`. */
  logs: string;
  /** Disposable files, outside the project: desks and checkouts. */
  home: string;
  store: Store;
}

/** What a pipeline that ran to its end has to say. */
export interface Ending {
  isComplete: boolean;
  /** What to do next. */
  next: string;
  data: object;
  lines: string[];
  provenBugs?: number;
}

/** One process's hold on one run, of any pipeline. */
export abstract class Session<Result = unknown> {
  /** The command that takes this run further. */
  abstract readonly command: string;
  readonly context: Context;
  readonly store: Store;
  private readonly explicit: Overrides;

  constructor(
    context: Context,
    readonly id: string,
    readonly places: Places,
    overrides: Overrides,
  ) {
    this.store = places.store;
    const remembered = existsSync(this.settingsFile)
      ? readJson(this.settingsFile, Remembered, "Delete it.")
      : {};
    this.explicit = explicitSettings(remembered, overrides);
    this.context = { ...context, settings: resolveSettings(context.project, this.explicit) };
  }

  abstract pass(options: PassOptions): Promise<Pass<Result>>;
  /** Where an order's commands and claims run. */
  abstract labFor(order?: Order): Promise<Lab>;
  abstract endingOf(result: Result): Ending;
  /** Says how far an unfinished run has come. */
  abstract headline(pass: Pass<Result>): string;
  /** The same, for a program. */
  details?(pass: Pass<Result>): object;
  /** Writes down where the run stands, for a person who looks into its folder. */
  writeProgress?(pass: Pass<Result>, next: string, usage: PhaseUsage[]): void;

  /** Kept in the cache and not in the store, because no file inside the repository may widen the sandbox. */
  rememberSettings(): void {
    // A recording or the lack of a model is for one command, not for the run.
    const { agent } = this.explicit;
    writeAtomically(
      this.settingsFile,
      toJson(
        Remembered.parse({
          ...this.explicit,
          agent: agent === "none" || agent === "recorded" ? undefined : agent,
        }),
      ),
    );
  }

  deskOf(orderId: string): Desk {
    return new Desk(this.context.snapshots, join(this.places.home, "orders", orderId));
  }

  async layDesk(order: Order): Promise<Desk> {
    const desk = this.deskOf(order.id);
    await desk.lay(order, this.launcher(), (workspace) => {
      workspace.adopt(this.spares);
      return this.reset(order, workspace);
    });
    return desk;
  }

  /** Frees the workspace of an answered order. The answer stays, so that submitting it again is harmless. */
  async clearDesk(order: Order): Promise<void> {
    // A workspace stays if it holds the only copy of some work.
    if (order.spec.access !== "change" || order.accepted()?.stored.claims[WORK])
      await this.deskOf(order.id).clear(this.spares);
  }

  dropSpares(): void {
    // Another process may be adding the last one.
    rmSync(this.spares, { recursive: true, force: true, maxRetries: 3 });
  }

  async reset(order: Order, workspace: Workspace): Promise<void> {
    const { confined, base } = await this.labFor(order);
    await confined.checkOut(workspace, base);
  }

  private get spares(): string {
    return join(this.places.home, "spares");
  }

  private get settingsFile(): string {
    return join(this.places.home, "settings.json");
  }

  private launcher(): Launcher {
    const { project, settings } = this.context;
    return {
      argv: [process.execPath, realPath(process.argv[1] ?? "") ?? "proofbook"],
      options: ["--dir", project.dir, "--output", settings.output],
      env: { PROOFBOOK_CACHE_DIR: cacheHome() },
    };
  }
}
