import { openContext } from "../../src/app/context.ts";
import { WorkspacePool } from "../../src/workspace/pool.ts";
import { Confined } from "../../src/workspace/sandbox/confined.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";

/** Gives a function that runs a shell script as a test of this project would run: in a clean workspace. */
export async function confine(dir: string, overrides = {}) {
  const { snapshots, settings } = await openContext(dir, overrides);
  const tree = await snapshots.take();
  const confined = await Confined.open(snapshots, tree, await openSandbox(settings.sandbox), settings.grants);
  const pool = new WorkspacePool(snapshots, 4);
  return (script: string, { env = {}, deadlineMs = 60_000, input = undefined } = {}) =>
    pool.borrow(async (workspace) => {
      await confined.checkOut(workspace, tree);
      const command = { argv: ["/bin/sh", "-c", script], env };
      const result = await confined.run(workspace, command, { dir: "", deadlineMs, input });
      const raw = `${result.stdout}${result.stderr}`.trim();
      const { ending, exitCode } = result;
      return { ending, exitCode, raw, shown: confined.clean(workspace, raw), ...confined.sandbox };
    });
}
