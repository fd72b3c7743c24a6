// A small project, with one word to a file.
import { makeProject } from "../../support/project.ts";

export const testOf = (
  name,
  assertion = `assert.equal(${name}(2), "${name} 2");`,
  title = `${name} works`,
) => `
import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${name}.js";
test("${title}", () => { ${assertion} });
`;
export const codeOf = (name) => `export const ${name} = (n) => \`${name} \${n}\`;\n`;

export const makeWords = (files = {}, options = {}) =>
  makeProject(
    {
      "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
      "src/old.js": codeOf("old"),
      "test/old.test.js": testOf("old"),
      ...files,
    },
    options,
  );
