import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { savedFiles } from "../../src/fleet/checkpoint.ts";
import { withFleet } from "../../src/fleet/server.ts";
import { environment, proofbook } from "../support/cli.ts";
import { describeIf, works } from "../support/needs.ts";
import { commit, git, tempFolder, write } from "../support/project.ts";
import { killAll, makeRepository, type Started, startModel, startProofbook, startValkey } from "./rig.ts";

const SECRETS = { server: "made-up/server:password", git: "made-up-git-token", model: "made-up-model-key" };

afterAll(killAll);

/** Serves one repository over HTTP, to those who give the token. */
async function gitHost(dir) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`robot:${SECRETS.git}`)}`)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    const isFirst = request.method === "GET";
    const args = ["upload-pack", "--stateless-rpc", ...(isFirst ? ["--advertise-refs"] : []), dir];
    const env = { ...process.env, GIT_PROTOCOL: "version=2" };
    response.setHeader(
      "content-type",
      `application/x-git-upload-pack-${isFirst ? "advertisement" : "result"}`,
    );
    response.end(execFileSync("git", args, { env, input: await buffer(request) }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

function listOf(...lines) {
  const dir = tempFolder("list");
  write(dir, { "list.txt": lines.join("\n") });
  return join(dir, "list.txt");
}

/** A report's data is compressed, and would slip past a search for secrets. */
const textOf = (file) =>
  readFileSync(file, "utf8").replace(/(?<=id="data">)[^<]*/, (data) =>
    gunzipSync(Buffer.from(data, "base64")),
  );

const textUnder = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${name}\n${textOf(join(parentPath, name))}`)
    .join("\n");

/** Commands against one server. Each worker has a cache of its own, as on another machine. */
function commandsFor(variables, model) {
  const env = { ...variables, NO_PROXY: "127.0.0.1", PROOFBOOK_API_KEY: SECRETS.model };
  return {
    fleet: (...args) => proofbook(".", ["fleet", ...args], { env }),
    worker(...args) {
      const cache = tempFolder("cache");
      const own = environment({ ...env, PROOFBOOK_CACHE_DIR: cache });
      return { cache, ...startProofbook(["fleet", "work", ...model.flags, ...args], own) };
    },
  };
}

describeIf(
  works("valkey-server", "--version") && works("openssl", "version"),
  "valkey-server and openssl",
  "a fleet",
  () => {
    test("outlives a killed worker and a killed server, pays once for each answer, and leaks nothing", async () => {
      const serverDir = tempFolder("valkey");
      const valkey = await startValkey(serverDir, { password: SECRETS.server, tls: true });
      const server = `rediss://:${encodeURIComponent(SECRETS.server)}@127.0.0.1:${valkey.port}`;
      const caFile = join(serverDir, "cert.pem");
      const local = tempFolder("local");
      const shop = makeRepository(tempFolder("shop"), ["cart", "security_gate"]);
      const audited = git(shop, "rev-parse", "HEAD").trim();
      const sound = makeRepository(join(local, "sound"), ["sound"], {
        "quality/ours.txt": "The project's own.",
      });
      git(sound, "tag", "v1");
      commit(sound, "After the tag", { "src/later.js": "exports.later = 1;\n" });
      symlinkSync(shop, join(local, "link"));
      const host = await gitHost(shop);

      const model = await startModel(async () => {
        if (model.orders.length === 2) {
          await first.kill();
          commit(shop, "The branch moves on", { "src/cart.js": null });
        }
        if (model.orders.length === 3) await valkey.restart();
      });
      onTestFinished(model.stop);
      const { fleet, worker } = commandsFor(
        { PROOFBOOK_FLEET_SERVER: server, PROOFBOOK_FLEET_CA: caFile },
        model,
      );
      const list = listOf(
        `http://robot:${SECRETS.git}@${host}/shop.git main`,
        `${sound} v1`,
        join(local, "link"),
      );
      const submitted = await fleet("submit", list, "--total-budget", "5M", "--attempts", "1", "--json");
      expect(submitted.json, submitted.stderr).toMatchObject({ added: 3, isDurable: true });

      const flags = ["--sequential", "--lease", "5", "--allow-local", local, "--until-done"];
      const first = worker(...flags);
      expect(await first.ended, first.output.stderr).toBe(null);
      const second = worker(...flags);
      expect(await second.ended, second.output.stderr).toBe(0);
      expect(readdirSync(second.cache, { recursive: true }).filter((path) => /shop|job-/.test(path))).toEqual(
        [],
      );

      // Only the order that was open at the kill is asked twice.
      expect(model.orders.toSorted(), second.output.stderr).toEqual(
        [
          model.orders[1],
          "explore cart",
          "explore security_gate",
          "explore sound",
          "prove cart",
          "prove security_gate",
        ].sort(),
      );
      const status = await fleet("status");
      expect(status.stdout).toContain("3 repositories: 2 done, 1 set aside.");
      expect(status.stdout).toMatch(/on 6 orders.*Set aside:.*link: .*--allow-local/s);

      const [shared, whole] = [tempFolder("shared"), tempFolder("whole")];
      const collected = await fleet("collect", shared, "--json");
      expect(collected.code, collected.stderr).toBe(3);
      const found = collected.json.repositories.find(({ id }) => id.startsWith("shop-"));
      expect(found).toMatchObject({
        repository: `http://${host}/shop.git main`,
        commit: audited,
        findings: {
          open: [{ verdict: "proven", file: "src/cart.js" }],
          private: [expect.any(String)],
          unitsRead: 2,
        },
      });
      const page = readFileSync(join(shared, "REPORT.md"), "utf8");
      expect(page).toMatch(
        /2 open bugs, 1 of them private.*link` is set aside.*cart gives the \\<b>smaller/s,
      );
      expect(textOf(join(shared, found.findings.folder, "report.html"))).toContain("cart gives");
      expect(textUnder(shared)).not.toMatch(/security_gate( gives|\.test)/);

      await fleet("collect", whole, "--private");
      expect(textUnder(join(whole, found.findings.folder, "private"))).toContain("security_gate gives");
      expect(textOf(join(whole, found.findings.folder, "report.html"))).toContain("security_gate gives");
      expect(readFileSync(join(whole, "REPORT.md"), "utf8")).toBe(page);

      // What was collected is a real audit's folder: in a clone, its proof runs again.
      git(shop, "checkout", "-q", audited);
      cpSync(join(shared, found.findings.folder), join(shop, "quality"), { recursive: true });
      const gate = await proofbook(shop, ["gate", "--rerun"]);
      expect(gate.code, gate.stdout + gate.stderr).toBe(0);

      const onServer = await withFleet({ server, caFile, name: "main" }, async (fleet) => [
        ...(await savedFiles(fleet, found.id)).values(),
        JSON.stringify(await fleet.queue.getJobs()),
        await fleet.redis.hvals(fleet.key("login", found.id)),
      ]);
      const said = [submitted, first.output, second.output, status, collected].flatMap(
        ({ stdout, stderr }) => [stdout, stderr],
      );
      expect([...said, ...onServer, textUnder(whole)].join()).not.toMatch(/made-up/);
      expect(said.join()).not.toContain("security_gate");

      const reach = (place) => withFleet({ server, caFile, name: "main", ...place }, async () => {});
      await expect(reach({ caFile: undefined })).rejects.toThrow("--server-ca");
      await expect(reach({ server: server.replace("made-up", "wrong") })).rejects.toThrow(
        /^The server at [\d.:]+ can't.*Give its password/,
      );
    });

    test("stops at its budget and on a signal, goes on without paying again, and repeats only what changed", async () => {
      const { port } = await startValkey(tempFolder("valkey"));
      const local = tempFolder("local");
      const dir = makeRepository(join(local, "three"), ["sound_a", "sound_b", "sound_c"]);
      let running: Started;
      const model = await startModel(async () => {
        if (model.orders.length !== 2) return;
        running.kill("SIGTERM");
        await running.says("Stopping");
      });
      onTestFinished(model.stop);
      const { fleet, worker } = commandsFor({ PROOFBOOK_FLEET_SERVER: `redis://127.0.0.1:${port}` }, model);
      const work = (...more) => {
        running = worker("--allow-local", local, "--until-done", ...more);
        return running.ended;
      };

      expect(await fleet("submit", listOf(dir))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("--total-budget"),
      });
      await fleet("submit", listOf(dir, `file://${dir}`), "--total-budget", "1order");
      expect([await work("--service-start", "true"), running.output.stderr]).toEqual([
        2,
        expect.stringContaining("no service"),
      ]);
      expect([await work(), model.orders.length], running.output.stderr).toEqual([3, 1]);

      await fleet("limit", "--total-budget", "none");
      expect([await work("--sequential"), model.orders.length], running.output.stderr).toEqual([0, 2]);
      expect(running.output.stderr).toContain("handed back. This worker is stopping.");
      expect(await work(), running.output.stderr).toBe(0);
      expect(model.orders.toSorted()).toEqual(["explore sound_a", "explore sound_b", "explore sound_c"]);

      // By now the repository has committed its results, and a link where the worker will write.
      const results = tempFolder("results");
      const [{ findings }] = (await fleet("collect", results, "--json")).json.repositories;
      cpSync(join(results, findings.folder), join(dir, "quality"), { recursive: true });
      write(local, { "precious.txt": "Untouched." });
      symlinkSync(join(local, "precious.txt"), join(dir, "quality/report.html.shared"));
      git(dir, "add", "-f", "quality/report.html.shared");
      commit(dir, "Change one unit", { "src/sound_b.js": (text) => `${text}exports.more = 1;\n` });
      expect((await fleet("submit", listOf(dir), "--again", "--json")).json).toMatchObject({
        added: 0,
        again: 1,
      });
      expect([await work(), model.orders.slice(3)], running.output.stderr).toEqual([0, ["explore sound_b"]]);
      expect(readFileSync(join(local, "precious.txt"), "utf8")).toBe("Untouched.");
      expect((await fleet("status", "--json")).json).toMatchObject({
        quota: { orders: 4, tokens: 440 },
        repositories: [{ state: "done", commit: git(dir, "rev-parse", "HEAD").trim() }],
      });
    });
  },
);
