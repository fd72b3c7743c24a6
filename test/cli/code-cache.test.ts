import { chmodSync, mkdirSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../package.json";
import { CodeCache } from "../../src/cli/code-cache.ts";
import { proofbook } from "../support/cli.ts";
import { tempFolder, write } from "../support/project.ts";
import { setVariables } from "../support/variables.ts";

const compiled = { createCachedData: () => Buffer.from("code") };

function setUp() {
  const home = tempFolder();
  write(home, { "program.js": "1" });
  setVariables({ ...process.env, XDG_CACHE_HOME: home });
  const open = (...args) => new CodeCache(join(home, "program.js"), args);
  return { home, folder: join(home, "proofbook/code"), open };
}

test("the program keeps its compiled code, uses it, and replaces what V8 refuses", async () => {
  const { home, folder } = setUp();
  const start = async () => {
    expect(await proofbook(home, ["--version"])).toMatchObject({
      code: 0,
      stdout: `${version}\n`,
      stderr: "",
    });
    const [name, ...others] = readdirSync(folder);
    expect(others).toEqual([]);
    return { file: join(folder, name), ...statSync(join(folder, name)) };
  };
  const first = await start();
  expect((await start()).mtimeMs).toBe(first.mtimeMs);
  truncateSync(first.file, 1000);
  expect((await start()).size).toBeGreaterThan(1000);
});

test("code serves one command of one build, and only while it is the user's alone", () => {
  const { home, folder, open } = setUp();
  open("next").renew(compiled);
  expect(open("next", "--json").read()?.toString()).toBe("code");
  expect([open("status").read(), open("next", "--help").read()]).toEqual([undefined, undefined]);

  chmodSync(join(folder, readdirSync(folder)[0]), 0o666);
  expect(open("next").read()).toBeUndefined();
  open("next").renew(compiled);
  expect(open("next").read()).toBeDefined();
  write(home, { "program.js": "22" });
  expect(open("next").read()).toBeUndefined();
});

test("nothing is written to a folder that is open to others, and one that can't be made is no error", () => {
  const { home, folder, open } = setUp();
  write(home, { proofbook: "a file in the way" });
  expect(() => open("next").renew(compiled)).not.toThrow();
  write(home, { proofbook: null });
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o777);
  open("next").renew(compiled);
  expect(readdirSync(folder)).toEqual([]);
});

test("the oldest files make room", () => {
  const { folder, open } = setUp();
  open("oldest").renew(compiled);
  utimesSync(join(folder, readdirSync(folder)[0]), 1, 1);
  for (const command of "abcdefghijklmnopqrstuvwx") open(command).renew(compiled);
  expect([open("oldest").read(), readdirSync(folder).length]).toEqual([undefined, 24]);
});
