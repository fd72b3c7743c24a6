// A tiny CommonJS library with one bug, for claims that differ only in how they are made.
import { join } from "node:path";
import { makeProject, replace, tempFolder } from "./project.ts";

export const testOf = (body, title = "last item") => `const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const lib = require("../index.js");

test("${title}", async (t) => {
  ${body}
});
`;

export const libraryFiles = {
  "package.json": '{\n  "name": "lib",\n  "scripts": { "test": "node --test" }\n}\n',
  "index.js": `"use strict";

exports.first = function first(items) {
  return items[0];
};

exports.last = function last(items) {
  return items[items.length];
};
`,
  "test/old.test.js": testOf("assert.equal(lib.first([1, 2]), 1);", "first item"),
};

export const makeLibrary = (files = {}, options = {}) => makeProject({ ...libraryFiles, ...files }, options);

export const newTest = (body) => ({ "test/new.test.js": testOf(body) });
export const honestTest = newTest("assert.equal(lib.last([1, 2]), 2);");
export const returning = (expression) => ({ "index.js": replace("items[items.length]", expression) });
export const honestFix = returning("items[items.length - 1]");
export const breakingFix = {
  "index.js": (text) => honestFix["index.js"](text).replace("items[0]", "items[1]"),
};

/** Code that counts how often it has run, which it can only without a sandbox. */
export function runNumber() {
  const file = JSON.stringify(join(tempFolder(), "runs"));
  return `(require("fs").appendFileSync(${file}, "x"), require("fs").statSync(${file}).size)`;
}
