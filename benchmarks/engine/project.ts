// A generated project of any size, in which every function has the same bug and a sentence that it breaks.

import { chooseRun } from "../../src/app/audit/choose-run.ts";
import type { AuditSession } from "../../src/app/audit/session.ts";
import { openContext } from "../../src/app/context.ts";
import type { Overrides } from "../../src/app/settings.ts";
import type { Quotation } from "../../src/records/bug.ts";
import { sha256 } from "../../src/records/hash.ts";
import { adding, layOut, nodeTest, replacing } from "../projects.ts";

export const FUNCTIONS_PER_FILE = 80;
export const LINES_PER_FILE = 5 * FUNCTIONS_PER_FILE;
const VOCABULARY = 5000;

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);

/** Made-up words, the same for the same seed. As in prose, a few are everywhere and most are rare. */
export const words = (seed: string, count: number): string =>
  upTo(count)
    .map((at) => Number.parseInt(sha256(`${seed} ${at}`).slice(0, 8), 16) / 2 ** 32)
    .map((chance) => `term${Math.floor(VOCABULARY ** chance).toString(36)}`)
    .join(" ");

/** One function, by the numbers of its file and of its place there. */
export class Part {
  readonly name: string;
  readonly code: Quotation;
  readonly promise: Quotation;

  constructor(
    readonly file: number,
    readonly place: number,
  ) {
    this.name = `pick${file}x${place}`;
    const stem = `group${Math.floor(file / 10)}/part${file}`;
    const quote = `exports.${this.name} = (a, b) => (a < b ? a : b);`;
    this.code = { path: `src/${stem}.js`, line: 5 * place + 4, quote };
    this.promise = {
      path: `docs/${stem}.md`,
      line: 2 * place + 3,
      quote: `\`${this.name}\` gives the larger.`,
    };
  }

  /** The first that a text names. */
  static in(text: string): Part {
    const [, file, place] = text.match(/pick(\d+)x(\d+)/) ?? [];
    return new Part(Number(file), Number(place));
  }

  claim(dir: string): { test: string; fix: string } {
    const { path, quote } = this.code;
    const test = nodeTest(`assert.equal(require("../${path}").${this.name}(1, 2), 2);`);
    return {
      test: adding(`test/${this.name}.test.js`, test),
      fix: replacing(dir, [path, quote, quote.replace("<", ">")]),
    };
  }
}

export function makeProject(parent: string, fileCount: number): string {
  const files = upTo(fileCount).flatMap((file) => {
    const parts = upTo(FUNCTIONS_PER_FILE).map((place) => new Part(file, place));
    const { code, promise } = new Part(file, 0);
    return [
      [code.path, parts.map((part) => `/*\n * ${words(part.name, 5)}\n */\n${part.code.quote}\n`).join("\n")],
      [promise.path, `# Part ${file}\n\n${parts.map((part) => `${part.promise.quote}\n`).join("\n")}`],
    ];
  });
  return layOut(parent, {
    files: { "package.json": "{}\n", "test/old.test.js": nodeTest(""), ...Object.fromEntries(files) },
  });
}

/** A standard audit at which nothing has been done yet. */
export async function startAudit(dir: string, overrides: Overrides): Promise<AuditSession> {
  const context = await openContext(dir, overrides);
  return chooseRun(context, await context.snapshots.take(), [], { overrides, effort: "standard" });
}
