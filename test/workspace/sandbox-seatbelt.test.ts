import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Grants } from "../../src/records/grants.ts";
import { listeningPorts, openSeatbelt, seatbeltOptions } from "../../src/workspace/sandbox/seatbelt.ts";
import selfTest from "../../src/workspace/sandbox/seatbelt-self-test.mjs?raw";
import { serve } from "../support/confined-process.ts";
import { makeProject, replace, tempFolder, write } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";

const onMac = process.platform === "darwin";
const workspace = '/work") (allow default) ("';
const optionsFor = (grants, busy = []) =>
  seatbeltOptions(
    {
      workspace,
      origin: "/origin",
      writable: [],
      readable: [],
      disposable: [],
      grants: Grants.parse(grants),
    },
    busy,
  );

test("no path becomes part of the profile's text", () => {
  const options = optionsFor({ sockets: [workspace] });
  expect(options.at(-1)).not.toContain("allow default");
  const used = [...options.at(-1).matchAll(/param "(\w+)"/g)].map(([, name]) => name);
  expect(options.filter((word) => /^P\d+=/.test(word)).map((word) => word.split("=")[0])).toEqual(used);
  expect(options.some((word) => word.endsWith(`=${workspace}`))).toBe(true);
});

test("servers that already listen are denied, unless their port is granted", () => {
  const busy = listeningPorts(`Proto Recv-Q Send-Q  Local Address    Foreign Address  (state)
tcp4       0      0  127.0.0.1.50000  127.0.0.1.5432   ESTABLISHED
tcp4       0      0  127.0.0.1.5432   *.*              LISTEN
tcp6       0      0  ::1.5432         *.*              LISTEN
tcp46      0      0  *.8080           *.*              LISTEN`);
  expect(busy).toEqual([5432, 8080]);
  expect(
    optionsFor({ ports: [5432] }, busy)
      .at(-1)
      .match(/\(deny network.*/g),
  ).toEqual(['(deny network-outbound (remote ip "localhost:8080"))']);
});

test("the self-test notices a profile that confines nothing", async () => {
  const folder = tempFolder();
  write(folder, { hidden: "" });
  const { port } = await serve("outside");
  const args = ["--input-type=module", "--eval", selfTest, folder, String(port)];
  expect(spawnSync(process.execPath, args, { cwd: tempFolder(), encoding: "utf8" })).toMatchObject({
    status: 3,
    stderr: "a test can write outside;\na test can read outside;\na test can reach a server outside;\n",
  });
});

test.skipIf(onMac)("where the self-test can't pass, there is no sandbox", async () => {
  expect(await openSeatbelt()).toEqual({ problem: expect.stringMatching(/failed its self-test/) });
});

test.runIf(onMac)("a bug is proved under sandbox-exec", async () => {
  const dir = makeProject({ "package.json": "{}", "index.js": "exports.two = () => 3;\n" });
  const body = 'require("node:test")("two", () => require("node:assert").equal(require("..").two(), 2));\n';
  const claim = { test: { "test/two.test.js": body }, fix: { "index.js": replace("3", "2") } };
  expect(await proveEdits(dir, claim, { sandbox: "auto" })).toMatchObject({
    verdict: "proven",
    sandbox: expect.stringMatching(/^sandbox-exec/),
  });
});
