import { Recording, recordedAnswer } from "../../agents/recorded.ts";
import type { Pass } from "../../engine/engine.ts";
import type { Order } from "../../engine/order.ts";
import { badInput } from "../../records/failure.ts";
import { readJson, toJson, writeAtomically } from "../../workspace/files.ts";

/** Answers orders from a recording. An order that it does not hold stays open. */
export function replayDriver(file: string | undefined): (order: Order) => Promise<boolean> {
  if (!file)
    throw badInput("--agent recorded needs --recording FILE. Make one with `proofbook audit --record FILE`.");
  const recording = readJson(file, Recording, "Make a recording with `proofbook audit --record FILE`.");
  return async (order) => {
    const recorded = recordedAnswer(recording, order.spec.key);
    if (!recorded) return false;
    const examined = await Promise.all(
      Object.entries(recorded.claims).map(([name, claim]) => order.claim(name, claim)),
    );
    const failed = examined.filter(({ holds }) => !holds);
    if (failed.length) order.refuse(failed.map(({ report }) => report));
    else order.submit(JSON.stringify(recorded.answer), "recorded");
    return true;
  };
}

export function saveRecording(file: string, { orders }: Pass<unknown>): void {
  const answers = orders.flatMap((order) => order.accepted()?.stored ?? []);
  const label = "Recorded answers to an audit's orders, written by `proofbook audit --record`. Do not edit.";
  writeAtomically(file, toJson(Recording.parse({ format: 1, label, answers })));
}
