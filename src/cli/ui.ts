import { LivePage } from "../app/live/ui.ts";
import { EXIT } from "../records/failure.ts";
import { serve } from "../web/server.ts";
import { canAsk } from "./ask.ts";
import { type CommonFlags, overridesFrom } from "./options.ts";
import type { Response } from "./respond.ts";
import { exitOnStop } from "./stop.ts";

/** It responds at once, and the server then keeps the process alive. */
export async function uiCommand(dir: string, flags: CommonFlags & { port?: number }): Promise<Response> {
  const page = await LivePage.open(dir, {
    overrides: overridesFrom(flags),
    hasTerminal: canAsk({}),
    onStop: exitOnStop("proofbook develop", {}),
  });
  const { url } = await serve(page, flags.port);
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const end = async (): Promise<void> => {
      await page.catchUp();
      process.off(signal, end).kill(process.pid, signal);
    };
    process.on(signal, end);
  }
  return {
    data: { url },
    lines: [`Open ${url}`, "Whoever has this address can decide as you. Ctrl-C ends the page."],
    exitCode: EXIT.done,
  };
}
