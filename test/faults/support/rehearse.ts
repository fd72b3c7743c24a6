import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { tempFolder } from "../../support/project.ts";
import { Disk } from "./disk.ts";

export const nodeOptions = ["--import", resolve("test/faults/support/kill.mjs")];

/** Gives each command with `run`, and tells the story what came of it. */
export async function play(moves, run) {
  for (let { value: move } = moves.next(), given = 0; move; given++) {
    move.prepare();
    const { json } = await run(move);
    expect([json.error, json.reasons], move.args.join(" ")).toEqual([undefined, undefined]);
    expect(given, "The story goes in circles").toBeLessThan(100);
    move = moves.next(json).value;
  }
}

/** Plays a story undisturbed, and keeps for each command the state before it, its writes and its outcome. */
export async function rehearse(story) {
  const disk = new Disk(story.project());
  const log = join(tempFolder(), "writes.json");
  const scenes = [];
  await play(story.moves(), async (move) => {
    const before = disk.save();
    const ran = await disk.run(move.args, { env: { WRITES_LOG: log }, nodeOptions });
    const writes = JSON.parse(readFileSync(log, "utf8"));
    scenes.push({ ...move, disk, before, writes, ran, after: disk.view(ran.json) });
    return ran;
  });
  return { disk, scenes, outcome: story.outcome(disk.dir) };
}

/** Gives a command again after a fault, and expects all that the undisturbed one led to. */
export async function expectRecovery({ disk, args, prepare, ran, after }) {
  const accepted = disk.answers();
  disk.outwaitLocks();
  // A claim that was stored has reset its workspace, so the model makes its edits again.
  if (args[0] === "claim") prepare();
  let again = await disk.run(args);
  // Two commands say that they have been done, and do nothing.
  if (args[0] === "decide" && /it was made/.test(again.json.error)) again = await disk.run(["status"]);
  else if (args[0] === "fix" && /branch fixes exists/.test(again.json.error)) again = ran;
  else expect(again.code, again.stdout).toBe(ran.code);
  expect([again.json.error, again.json.state]).toEqual([undefined, ran.json.state]);
  expect(disk.answers()).toMatchObject(accepted);
  expect(disk.view(ran.json.orders?.length ? again.json : {})).toEqual(after);
}
