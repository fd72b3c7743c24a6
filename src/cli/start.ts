#!/usr/bin/env node
// Starts the bundled program from the code that V8 compiled for it last time. It is built as CommonJS.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { EXIT } from "../records/failure.ts";
import { CodeCache } from "./code-cache.ts";

/** From the build: smaller copies of the program, each for a few commands. */
declare const ABRIDGED: { name: string; commands: string[] }[];

const args = process.argv.slice(2);
const whole = join(__dirname, "program.js");
const abridged = ABRIDGED.find(({ commands }) => commands.includes(args[0] ?? ""));
const filename = abridged ? join(__dirname, `${abridged.name}.js`) : whole;
const cache = new CodeCache(filename, args);
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: cache.read() });
const program = { exports: {} as typeof import("./main.ts") };
// Every copy goes by the one name, so that an audit can use what a survey of the same build remembered.
script.runInThisContext()(program, require, whole, pathToFileURL(whole).href);
program.exports.main().then(() => {
  // A command that was refused has run too little to be worth keeping.
  if (process.exitCode !== EXIT.badInput) cache.renew(script);
});
