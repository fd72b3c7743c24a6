import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { redactor } from "../../src/workspace/sandbox/secrets.ts";
import { confine } from "../support/confined.ts";
import { fetchFrom, serve } from "../support/confined-process.ts";
import { describeIf, hasSandbox } from "../support/needs.ts";
import { makeProject, tempFolder, write } from "../support/project.ts";
import { proveEdits } from "../support/prove.ts";

const dir = makeProject({
  ".gitignore": ".env\n",
  ".env": "\uFEFFFIRST=dummy-first\r\n# note\r\nexport QUOTED='two words'\r\nLAST=file\r\n",
  "package.json": '{"type":"module"}',
});
const granting = (grants) => confine(dir, { grants });
afterEach(() => vi.unstubAllEnvs());

describeIf(hasSandbox || process.platform === "darwin", "a sandbox", "grants", () => {
  test("network opens the machine's loopback", async () => {
    const { port } = await serve("outside");
    expect((await (await granting({ network: true }))(fetchFrom({ port }))).raw).toBe("outside");
  });

  test("ports carry large and parallel transfers, and change nothing else about a command", async () => {
    const [first, second] = await Promise.all([serve("1"), serve("2")]);
    const run = await granting({ ports: [first.port, second.port] });
    const { raw } = await run(`node -e 'const body = crypto.randomUUID().repeat(30000);
      Promise.all([${first.port}, ${second.port}, ${first.port}].map(async (port) =>
        (await (await fetch("http://localhost:" + port, { method: "POST", body })).text()).replace(body, "+")
      )).then((answers) => console.log(answers.join("")))'`);
    expect(raw).toBe("1+2+1+");
    const options = { input: Buffer.from("input "), env: { NODE_OPTIONS: "--require ./missing" } };
    const echoed = await run("cat; echo $NODE_OPTIONS $PROOFBOOK_RELAY; exit 9", options);
    expect(echoed).toMatchObject({ raw: "input --require ./missing", exitCode: 9 });
    expect((await run("sleep 100", { deadlineMs: 300 })).ending).toBe("timed-out");
  });

  test("sockets open that socket, or that folder of sockets, and no other", async () => {
    const folder = tempFolder("s");
    const paths = ["a", "b"].map((name) => join(folder, name));
    await Promise.all(paths.map((path) => serve("reached\n", { path })));
    const script = paths.map((socketPath) => fetchFrom({ socketPath })).join(";");
    expect((await (await granting({ sockets: [paths[0]] }))(script)).raw).toMatch(/^reached\nE[A-Z]+$/);
    expect((await (await granting({ sockets: [folder] }))(script)).raw).toBe("reached\nreached");
  });

  test("a port or socket that is silent, or falls silent, voids the run", async () => {
    const { port, server, close } = await serve("dying");
    server.on("request", close);
    const run = await granting({ ports: [port] });
    const failure = { exitCode: 3, message: expect.stringContaining(`granted port ${port}`) };
    await expect(run(fetchFrom({ port }))).rejects.toMatchObject(failure);
    await expect(run(":")).rejects.toMatchObject(failure);
    await expect((await granting({ sockets: [join(dir, "none")] }))(":")).rejects.toThrow(/granted socket/);
  });

  test("env and envFiles pass what they name, from a file with a BOM and CRLF", async () => {
    vi.stubEnv("NAMED", "inherited");
    vi.stubEnv("UNNAMED", "private");
    const run = await granting({ env: ["NAMED", "UNSET", "LAST=a=b"], envFiles: [".env"] });
    const { raw } = await run('echo "$FIRST|$QUOTED|$LAST|$NAMED|$UNNAMED|$UNSET|"');
    expect(raw).toBe("dummy-first|two words|a=b|inherited|||");
  });

  test.each([
    [{ envFiles: ["missing.env"] }, /no file at/],
    [{ envFiles: ["."] }, /no file at/],
    [{ env: ["=value"] }, /no name/],
  ])("%j is bad input", async (grants, message) => {
    await expect(granting(grants)).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(message),
    });
  });

  test("paths are readable, and neither writable nor their neighbours", async () => {
    const folder = tempFolder("data");
    write(folder, { "shared/table": "table\n", neighbour: "neighbour\n" });
    const run = await granting({ paths: [join(folder, "shared")] });
    const { raw } = await run(`cd ${folder}/shared; { cat table ../neighbour; echo x > table; } 2>/dev/null`);
    expect([raw, readFileSync(join(folder, "shared/table"), "utf8")]).toEqual(["table", "table\n"]);
  });

  test("an ignored .env arrives only when granted, by any name, and its values aren't shown", async () => {
    const alias = join(tempFolder("alias"), "link");
    symlinkSync(dir, alias);
    expect((await (await granting({}))("cat .env")).raw).toMatch(/No such file/);
    const result = await (await granting({ paths: [join(alias, ".env")] }))("grep FIRST .env");
    expect(result).toMatchObject({ raw: "FIRST=dummy-first", shown: "FIRST=<FIRST>" });
  });

  test("no part of a granted secret reaches a receipt, even where long output is cut", async () => {
    const secret = randomBytes(150).toString("hex");
    const body = `import assert from "node:assert"; import test from "node:test";
      const many = process.env.TOKEN.repeat(100);
      test(process.env.TOKEN, () => { console.log(many); assert.fail(many); });`;
    const claim = { test: { "test/a.test.js": body }, fix: { "index.js": "export const a = 1;\n" } };
    const receipt = JSON.stringify(await proveEdits(dir, claim, { grants: { env: [`TOKEN=${secret}`] } }));
    expect(receipt).toContain("<TOKEN>");
    expect(secret.match(/.{12}/g).filter((part) => receipt.includes(part))).toEqual([]);
  });
});

test.each([
  [{ URL: "postgres://app:p%40ss@db/app" }, "denied for p@ss", "denied for <URL>"],
  [{ A: 'quote"and\\slash' }, JSON.stringify('quote"and\\slash'), '"<A>"'],
  [{ A: "two words/here" }, "?q=two%20words%2Fhere", "?q=<A>"],
  [{ PEM: "first-line\nsecond-line" }, "# first-line\n# second-line", "# <PEM>\n# <PEM>"],
  [{ SHORT: "abcdefgh", LONG: "abcdefgh-tail" }, "abcdefgh-tail", "<LONG>"],
  [{ DB_PASSWORD: "test", PORT: "5432" }, "test_x 'test' 5432", "test_x '<DB_PASSWORD>' 5432"],
])("the values of %j are hidden in %j", (variables, output, shown) => {
  expect(redactor(variables, [])(output)).toBe(shown);
});
