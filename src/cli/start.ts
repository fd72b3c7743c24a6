#!/usr/bin/env node
// Starts the bundled program from the code that V8 compiled for it last time. It is built as CommonJS.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { EXIT } from "../records/failure.ts";
import { CodeCache } from "./code-cache.ts";

const filename = join(__dirname, "program.js");
const cache = new CodeCache(filename, process.argv.slice(2));
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: cache.read() });
const program = { exports: {} as typeof import("./main.ts") };
script.runInThisContext()(program, require, filename, pathToFileURL(filename).href);
program.exports.main().then(() => {
  // A command that was refused has run too little to be worth keeping.
  if (process.exitCode !== EXIT.badInput) cache.renew(script);
});
