import { EXIT, NoSandbox } from "../../records/failure.ts";
import { runProcess } from "../process.ts";
import { openBubblewrap } from "./bubblewrap.ts";
import type { Sandbox } from "./confinement.ts";
import { openSeatbelt } from "./seatbelt.ts";

const NO_SANDBOX: Sandbox = {
  name: "off",
  standsInForOrigin: false,
  overlays: false,
  privateLoopback: false,
  run: (spec) => runProcess(spec),
};

/** This system's sandbox, or why there is none and how to get one. */
export async function findSandbox(): Promise<Sandbox | { problem: string }> {
  if (process.platform === "linux") return openBubblewrap();
  if (process.platform === "darwin") return openSeatbelt();
  return { problem: `proofbook has no sandbox for ${process.platform}. On Windows, run it inside WSL` };
}

export async function openSandbox(mode: "auto" | "off"): Promise<Sandbox> {
  if (mode === "off") return NO_SANDBOX;
  const found = await findSandbox();
  if ("problem" in found) {
    throw new NoSandbox(
      `Tests need a sandbox, but ${found.problem}, or pass --sandbox off to run them unconfined.`,
      EXIT.incomplete,
    );
  }
  return found;
}
