import type { ProgressEvent } from "../engine/engine.ts";
import { unique } from "../records/collections.ts";
import { oneLine, printable } from "../records/text.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SHOWN_AT_ONCE = 6;
/** Elsewhere than on a terminal, only work that takes this long is announced. */
const SLOW_MS = 2000;

type Listener = (event: ProgressEvent) => void;

/** Shows progress on stderr while `work` runs: live on a terminal, and as plain lines elsewhere. */
export async function withProgress<T>(work: (onProgress: Listener) => Promise<T>): Promise<T> {
  const { stderr } = process;
  const isLive = stderr.isTTY && process.env.TERM !== "dumb";
  const live = isLive ? (await import("log-update")).createLogUpdate(stderr) : undefined;
  const running = new Map<string, { title: string; since: number }>();
  const announced = new Set<string>();

  const draw = (): void => {
    const now = Date.now();
    if (!live) {
      for (const { title, since } of running.values()) {
        if (now - since > SLOW_MS && !announced.has(title)) stderr.write(`${title}...\n`);
        if (now - since > SLOW_MS) announced.add(title);
      }
      return;
    }
    const tasks = unique(
      [...running.values()].map(({ title, since }) => `${title} (${Math.floor((now - since) / 1000)} s)`),
    );
    const spinner = SPINNER[Math.floor(now / 100) % SPINNER.length];
    const lines = tasks.slice(0, SHOWN_AT_ONCE).map((task) => `${spinner} ${task}`);
    if (lines.length)
      live(
        [
          ...lines,
          ...(tasks.length > SHOWN_AT_ONCE ? [`  and ${tasks.length - SHOWN_AT_ONCE} more`] : []),
        ].join("\n"),
      );
    else live.clear();
  };

  const timer = setInterval(draw, 100);
  try {
    return await work((event) => {
      if (event.type === "started") running.set(event.id, { title: oneLine(event.title), since: Date.now() });
      if (event.type === "finished") running.delete(event.id);
      const line = event.type === "notice" ? event.text : event.type === "finished" && event.summary;
      if (!line) return;
      live?.clear();
      stderr.write(`${printable(line)}\n`);
    });
  } finally {
    clearInterval(timer);
    live?.clear();
    live?.done();
  }
}

/** Progress for work that is one piece. */
export const whileShowing = <T>(title: string, work: () => Promise<T>): Promise<T> =>
  withProgress((onProgress) => {
    onProgress({ type: "started", id: title, title });
    return work();
  });
