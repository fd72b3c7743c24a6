import { readdirSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Checkpoint, savedFiles } from "../../src/fleet/checkpoint.ts";
import { collect } from "../../src/fleet/collect.ts";
import { readQuota, setLimits, withinQuota } from "../../src/fleet/quota.ts";
import { withFleet } from "../../src/fleet/server.ts";
import { listEntries } from "../../src/fleet/status.ts";
import { clear, retry, submit } from "../../src/fleet/submit.ts";
import { work } from "../../src/fleet/worker.ts";
import { describeIf, sandbox, works } from "../support/needs.ts";
import { tempFolder, write } from "../support/project.ts";
import { killAll, startValkey } from "./rig.ts";

describeIf(works("valkey-server", "--version"), "valkey-server", "what workers share", () => {
  let server = "";
  beforeAll(async () => {
    server = `redis://127.0.0.1:${(await startValkey(tempFolder("valkey"))).port}`;
  });
  afterAll(killAll);

  const turn = {
    expected: { orders: 1, tokens: 60, dollars: 1 },
    leaseMs: 5000,
    signal: new AbortController().signal,
  };
  const costing = (tokens) => ({
    text: "",
    usage: { input_tokens: tokens, output_tokens: 0, cached_tokens: 0 },
  });

  test("a call waits while another may still leave room in the budget, and is refused once none can", () =>
    withFleet({ server, name: "budget" }, async (fleet) => {
      await setLimits(fleet, { totalBudget: "100" });
      const events = [];
      const call = (tokens) =>
        withinQuota(fleet, turn, async () => {
          events.push((await readQuota(fleet)).tokens);
          return costing(tokens);
        });
      await Promise.all([call(10), call(50)]);
      expect([events, await call(1)]).toEqual([[60, 70], "spent"]);
      expect(await readQuota(fleet)).toMatchObject({ tokens: 60, orders: 2, isSpent: true });
      await expect(setLimits(fleet, { totalBudget: "30min" })).rejects.toThrow("--total-budget takes");
    }));

  test("orders start at the shared rate, and one worker's rate limit holds back the others for free", () =>
    withFleet({ server, name: "rate" }, async (fleet) => {
      await setLimits(fleet, { rate: 600 });
      const start = Date.now();
      await Promise.all([1, 2, 3, 4].map(() => withinQuota(fleet, turn, async () => costing(1))));
      expect(Date.now() - start).toBeGreaterThanOrEqual(299);

      await withinQuota(fleet, turn, async () => ({
        setback: { cause: "rate-limit", message: "", retryAfterMs: 60_000 },
      }));
      const call = vi.fn();
      expect(await withinQuota(fleet, { ...turn, signal: AbortSignal.timeout(300) }, call)).toBe("aborted");
      expect([call.mock.calls, await readQuota(fleet)]).toMatchObject([[], { orders: 4, tokens: 4 }]);
    }));

  test("a checkpoint follows its folder, shuts out an overtaken attempt, and writes nowhere else", () =>
    withFleet({ server, name: "checkpoint" }, async (fleet) => {
      const [before, after, commit] = [tempFolder(), tempFolder(), "a".repeat(40)];
      const old = await Checkpoint.takeOver(fleet, "job");
      await old.restore(before, commit);
      write(before, { kept: "1", gone: "", empty: "" });
      await old.save();
      write(before, { kept: "22" });
      rmSync(`${before}/gone`);
      await old.save();

      const next = await Checkpoint.takeOver(fleet, "job");
      write(before, { late: "" });
      await expect(old.save()).rejects.toThrow("taken this repository over");
      await fleet.redis.hset(
        fleet.key("files", "job"),
        "../outside",
        gzipSync(""),
        ".git/config",
        gzipSync(""),
      );
      await next.restore(`${after}/quality`, commit);
      expect(readdirSync(after, { recursive: true }).sort()).toEqual([
        "quality",
        "quality/empty",
        "quality/kept",
      ]);
      expect([next.pinned, String((await savedFiles(fleet, "job")).get("kept"))]).toEqual([commit, "22"]);
    }));

  test("a worker takes nothing but an address and a ref from a job, and sets aside what keeps failing", () =>
    withFleet({ server, name: "jobs" }, async (fleet) => {
      const url = tempFolder("no-repository");
      const list = [{ url, ref: "HEAD" }];
      await submit(fleet, list, { totalBudget: "none", attempts: 2 });
      expect(await submit(fleet, list, { attempts: 2 })).toMatchObject({ added: 0, known: 1 });
      for (const data of [
        { url: "ext::true", ref: "HEAD" },
        { url, ref: "--upload-pack=true" },
        { ...list[0], grants: {} },
      ])
        await fleet.queue.add("audit", data, { attempts: 3 });

      const lines = [];
      const working = work(fleet, {
        ...{ overrides: { agent: "none", sandbox }, allowLocal: [url], install: "off", atOnce: 1 },
        ...{ leaseMs: 5000, untilDone: true, signal: turn.signal, log: (line) => lines.push(line) },
      });
      await vi.waitUntil(() => fleet.queue.getDelayedCount(), { timeout: 30_000 });
      await fleet.queue.promoteJobs();
      expect(await working).toEqual({ audited: 0, ending: "done" });
      expect(lines.filter((line) => line.endsWith("started."))).toHaveLength(2);
      expect((await listEntries(fleet)).map(({ state, reason }) => `${state} ${reason}`).sort()).toEqual([
        expect.stringMatching(/^set-aside The job is not valid.*grants/),
        expect.stringMatching(/^set-aside The job is not valid. ref/),
        expect.stringMatching(/^set-aside The job is not valid. url/),
        expect.stringMatching(/^set-aside git could not fetch HEAD/),
      ]);

      write(url, { "notes.txt": "" });
      await expect(collect(fleet, url)).rejects.toThrow("is in use");
      const [{ id }] = await listEntries(fleet);
      await fleet.redis.hset(fleet.queue.toKey(id), "stc", 3);
      expect((await fleet.queue.getJob(id)).stalledCounter).toBe(3);
      expect([await retry(fleet), await fleet.queue.getWaitingCount()]).toEqual([4, 4]);
      expect((await fleet.queue.getJob(id)).stalledCounter).toBe(0);
      await clear(fleet);
      expect(await fleet.redis.keys("*:jobs:*")).toEqual([]);
    }));
});
