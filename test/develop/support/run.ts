// A run with a scripted model and a scripted user. Everything else is real.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decide } from "../../../src/app/decide.ts";
import { develop } from "../../../src/app/develop/develop.ts";
import { openSession } from "../../../src/app/open-session.ts";
import { handIn } from "../../../src/app/orders.ts";
import { sandbox } from "../../support/needs.ts";
import { write } from "../../support/project.ts";
import { plannedFolder } from "./documents.ts";
import { answerOf } from "./model.ts";

/** What a content user says. */
export const agree = ({ choices }) =>
  ["approve", "continue", "a", "local"].find((name) => choices.some((choice) => choice.name === name));

/** One run. Every pass reads it anew from disk. */
export class Run {
  /** Each order that was answered, and each refusal. */
  orders = [];
  refusals = [];

  constructor(dir, id, model) {
    Object.assign(this, { dir, id, model, folder: join(dir, "docs/qrspi", id), slug: id.slice(11) });
  }

  static async start(dir, choices, model = {}, request = { goal: "Words for the zebra" }, settings = {}) {
    const { session } = await develop(dir, {
      overrides: { agent: "manual", sandbox, ...settings },
      choices,
      ...request,
    });
    return new Run(dir, session.id, model);
  }

  open() {
    this.session ??= openSession(this.dir, {}, { run: this.id });
    return this.session;
  }

  command(request) {
    this.session = undefined;
    return develop(this.dir, { overrides: {}, choices: {}, run: this.id, ...request });
  }

  /** Answers orders until a decision is due, or until only orders whose kind starts with `before` are open. */
  async advance({ before = "" } = {}) {
    const session = await this.open();
    const drive = async (order) => {
      const { key, title, access } = order.spec;
      if (before && key.kind.startsWith(before)) return false;
      const seen = { kind: key.kind, title, prompt: order.spec.prompt(), id: order.id };
      const { edits = {}, ...answer } = await answerOf(this.model, seen);
      if (access === "change") {
        const desk = await session.layDesk(order);
        if (order.refusals().length) await session.reset(order, desk.workspace);
        write(desk.projectDir, edits);
      }
      const submitted = await handIn(session, order, JSON.stringify(answer), "script");
      if (submitted.accepted) this.orders.push(seen);
      else this.refusals.push(submitted.reasons.join("\n"));
      return true;
    };
    const pass = await session.pass({ runsTests: true, drive });
    [this.waiting] = pass.decisions;
    const { id, choices, spec } = this.waiting ?? {};
    const ending = pass.result && session.endingOf(pass.result);
    return { session, pass, ending, openOrders: pass.open.length, ...spec, id, choices };
  }

  async decide(choice, comment = "", options = {}) {
    this.waiting.decide({ choice, comment, via: "terminal" });
    return this.advance(options);
  }

  /** Agrees to everything until a question matches, or the run ends. */
  async until(question = /^$/, options = {}) {
    let now = await this.advance(options);
    while (now.id && now.openOrders === 0 && !question.test(now.question)) {
      const choice = agree(now);
      if (!choice) throw new Error(`Unexpected: ${now.question}\n${now.shown}\n${this.refusals.join("\n")}`);
      now = await this.decide(choice, "", options);
    }
    return now;
  }

  read(path) {
    return readFileSync(join(this.folder, path), "utf8");
  }

  edit(edits) {
    write(this.folder, edits);
  }

  count(kind) {
    return this.orders.filter((order) => order.kind === kind).length;
  }

  lastPrompt(kind) {
    return this.orders.findLast((order) => order.kind === kind).prompt;
  }
}

export const names = ({ choices }) => choices.map(({ name }) => name);

export async function startPlanned(dir, tasks, model = {}, { route = "quick", overrides = {} } = {}) {
  write(dir, plannedFolder(tasks, route));
  const run = await Run.start(dir, {}, model, {}, overrides);
  await decide(await run.open(), undefined, { choice: "confirm", comment: "", via: "terminal" });
  return run;
}
