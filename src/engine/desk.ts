import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { z } from "zod";
import { blocks, bullets, fence } from "../records/markdown.ts";
import { toJson, writeAtomically } from "../workspace/files.ts";
import { withLock } from "../workspace/locks.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import { Workspace } from "../workspace/workspace.ts";
import answering from "./answering.md?raw";
import changing from "./changing.md?raw";
import claiming from "./claiming.md?raw";
import { type Order, WORK } from "./order.ts";
import probing from "./probing.md?raw";
import reading from "./reading.md?raw";
import refused from "./refused.md?raw";
import resumed from "./resumed.md?raw";
import { fill } from "./template.ts";
import withTools from "./with-tools.md?raw";

/** How an order's helper scripts call this program again. */
export interface Launcher {
  argv: string[];
  /** Options that lead it back to this run. */
  options: string[];
  env: Record<string, string>;
}

/** The files through which an order is handed over: its prompt, its schema and its workspace. */
export class Desk {
  readonly workspace: Workspace;
  readonly promptFile: string;
  readonly schemaFile: string;
  readonly answerFile: string;
  /** The project's own folder within the workspace. */
  readonly projectDir: string;

  constructor(
    snapshots: Snapshots,
    readonly home: string,
  ) {
    this.workspace = new Workspace(snapshots, join(home, "workspace"));
    this.promptFile = join(home, "prompt.md");
    this.schemaFile = join(home, "schema.json");
    this.answerFile = join(home, "answer.json");
    this.projectDir = join(this.workspace.folder, snapshots.project.prefix);
  }

  /** The prompt is written last, so it vouches for the rest. */
  get isLaid(): boolean {
    return existsSync(this.promptFile) && this.workspace.isReady;
  }

  /** Lays out whatever is missing. Work in progress in the workspace is left alone. */
  async lay(
    order: Order,
    launcher: Launcher,
    checkOut: (workspace: Workspace) => Promise<void>,
  ): Promise<void> {
    if (this.isLaid && earlierAttempts(order).length === 0) return;
    await withLock(this.home, async () => {
      if (!this.isLaid) await checkOut(this.workspace);
      this.writeScript("run", launcher, ["exec", ...launcher.options, order.id, "--"]);
      const claim = ["claim", ...launcher.options, order.id];
      if (order.spec.access === "change") this.writeScript("check", launcher, [...claim, WORK]);
      else this.writeScript("claim", launcher, claim);
      writeAtomically(this.schemaFile, toJson(jsonSchemaOf(order)));
      writeAtomically(this.promptFile, this.prompt(order));
    });
  }

  /** Under the lock, because everyone who submits an answer to the order comes here. */
  clear(spares: string): Promise<void> {
    return withLock(this.home, async () => this.workspace.retire(spares));
  }

  readPrompt(): string {
    return readFileSync(this.promptFile, "utf8");
  }

  private prompt(order: Order): string {
    const { access } = order.spec;
    const places = {
      workspace: this.projectDir,
      run: quote([join(this.home, "run")]),
      claim: quote([join(this.home, "claim")]),
      check: quote([join(this.home, "check")]),
      answerFile: this.answerFile,
      schema: schemaBlock(order),
    };
    // Paths differ for every order, so they come after all that a provider could cache.
    return blocks(
      order.spec.prompt(),
      fill(access === "read" ? reading : probing, places),
      access === "write" && fill(order.spec.claiming ?? claiming, places),
      access === "change" && fill(changing, places),
      fill(answering, places),
      ...earlierAttempts(order),
    );
  }

  private writeScript(name: string, { argv, env }: Launcher, args: string[]): void {
    const path = join(this.home, name);
    const variables = Object.entries(env).map(([variable, value]) => `${variable}=${quote([value])} `);
    writeAtomically(path, `#!/bin/sh\n${variables.join("")}exec ${quote([...argv, ...args])} "$@"\n`);
    chmodSync(path, 0o755);
  }
}

/** The prompt for a model that has our tools, and so needs no path of this machine. */
export const promptWithTools = (order: Order, howToUseThem = withTools): string =>
  blocks(
    order.spec.prompt(),
    fill(order.spec.claiming ?? "", { claim: "claim" }),
    howToUseThem,
    ...earlierAttempts(order),
  );

function earlierAttempts(order: Order): string[] {
  const [saved, lastRefusal] = [Object.keys(order.claims()), order.refusals().at(-1)];
  return [
    ...(saved.length ? [fill(resumed, { names: saved.join(", ") })] : []),
    ...(lastRefusal ? [fill(refused, { reasons: bullets(lastRefusal) })] : []),
  ];
}

export const schemaBlock = (order: Order): string =>
  fence(JSON.stringify(jsonSchemaOf(order), withoutFarLimits), "json");

/** Limits that no real answer comes near are left out of a prompt, where they would be a third of the schema. */
function withoutFarLimits(keyword: string, value: unknown): unknown {
  const isFar = typeof value === "number" && (Math.abs(value) >= 1000 || keyword === "minLength");
  return isFar || keyword === "$schema" ? undefined : value;
}

// Draft 7 is the newest that every agent accepts.
export const jsonSchemaOf = (order: Order): object =>
  z.toJSONSchema(order.spec.schema, { target: "draft-7", io: "input" });
