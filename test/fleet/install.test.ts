import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { clone } from "../../src/fleet/clone.ts";
import { installDependencies } from "../../src/fleet/install/install.ts";
import { pythonRequirements } from "../../src/fleet/install/python-requirements.ts";
import { Files } from "../../src/runners/package.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { sandbox } from "../support/needs.ts";
import { git, makeProject, tempFolder, write } from "../support/project.ts";

test("npm packages come from the worker's registry, no script runs, and the commit stays as it is", async () => {
  const marking = "mkdir -p node_modules && touch node_modules/ran";
  const scripts = { preinstall: marking, postinstall: marking, prepare: marking };
  const packed = tempFolder("package");
  write(packed, { "package/package.json": JSON.stringify({ name: "helper", version: "1.0.0", scripts }) });
  const registry = createServer(({ url, headers }, response) => {
    const version = {
      name: "helper",
      version: "1.0.0",
      scripts,
      dist: { tarball: `http://${headers.host}/helper.tgz` },
    };
    if (url === "/helper") response.end(JSON.stringify({ name: "helper", versions: { "1.0.0": version } }));
    else if (url === "/helper.tgz") response.end(execFileSync("tar", ["-cz", "package"], { cwd: packed }));
    else response.writeHead(404).end("{}");
  }).listen(0, "127.0.0.1");
  await once(registry, "listening");
  onTestFinished(() => registry.close().closeAllConnections());
  const address = `http://127.0.0.1:${registry.address().port}`;
  for (const name of Object.keys(process.env))
    if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", tempFolder("home"));
  vi.stubEnv("npm_config_registry", address);

  const url = makeProject({
    "shop/package.json": JSON.stringify({ scripts, workspaces: ["part"], devDependencies: { helper: "1" } }),
    "shop/part/package.json": JSON.stringify({ name: "part", scripts }),
    "shop/.npmrc": "dry-run=true\n",
    "broken/package.json": JSON.stringify({ dependencies: { absent: "1" } }),
  });
  const folder = join(tempFolder("job"), "checkout");
  await clone({ url }, "main", folder, [url]);
  const problems = await installDependencies(folder, await openSandbox(sandbox));

  expect(problems).toEqual([expect.stringMatching(/^`npm install` failed in broken: .*404/)]);
  expect(existsSync(join(folder, "shop/node_modules/helper/package.json"))).toBe(true);
  expect(readdirSync(folder, { recursive: true }).filter((path) => path.endsWith("/ran"))).toEqual([]);
  expect(git(folder, "status", "--porcelain")).toBe("?? shop/node_modules/\n");
});

test("pip is given names from the index, and nothing that it would build or obey", () => {
  const files = {
    "pyproject.toml": `[project]
name = "my-app"
dependencies = ["attrs>=22,<30", "local @ file:///tmp/local"]
optional-dependencies = { test = ["My_App[all]", "mock; python_version < '3.8'"], docs = ["sphinx"] }
[tool.poetry.dependencies]
python = "^3.9"
click = "^8"
sibling = { path = "../sibling" }`,
    "requirements-dev.txt": [
      ...[
        "-e .",
        ".",
        "./vendor/thing",
        "--index-url https://index.example",
        "-r other.txt",
        "thing.tar.gz",
        "x.zip[a]",
      ],
      ...["git+https://git.example/a", "uvicorn[standard] == 0.30.1 \\", "    --hash=sha256:00", "six # why"],
    ].join("\r\n"),
  };
  const dir = makeProject(files, { inGit: false });
  expect(pythonRequirements(new Files(dir, Object.keys(files), dir).packageAt(""))).toEqual([
    ...[
      "attrs>=22,<30",
      "mock; python_version < '3.8'",
      "click",
      "uvicorn[standard] == 0.30.1",
      "six",
      "pytest",
    ],
  ]);
});
