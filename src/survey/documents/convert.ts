import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import type { Skip } from "../../workspace/files.ts";
import type { Conversion } from "./converter.ts";
import converter from "./converter.ts?thread";

const MEMORY_LIMIT = 512 * 2 ** 20;
const DEADLINE_MINUTES = 3;
const WATCH_MS = 20;

const inTurn = pLimit(1);
let thread: Worker | undefined;

/**
 * Converts a document in a thread that can be stopped. A few kilobytes of PDF can unpack to gigabytes, inside a
 * library that never yields.
 */
export const convert = (conversion: Conversion): Promise<string | Skip> =>
  inTurn(async () => {
    thread ??= new Worker(converter);
    const limits = new AbortController();
    // A thread's own limits leave out buffers, so the whole process is watched.
    const [ceiling, deadline] = [
      process.memoryUsage.rss() + MEMORY_LIMIT,
      Date.now() + DEADLINE_MINUTES * 60_000,
    ];
    const watch = setInterval(() => {
      if (process.memoryUsage.rss() > ceiling) limits.abort(`more than ${MEMORY_LIMIT >> 20} MB of memory`);
      if (Date.now() > deadline) limits.abort(`more than ${DEADLINE_MINUTES} minutes`);
    }, WATCH_MS);
    try {
      thread.postMessage(conversion);
      const [converted] = await once(thread, "message", { signal: limits.signal });
      thread.unref();
      return converted;
    } catch (error) {
      await thread.terminate();
      thread = undefined;
      const isOutOfMemory = (error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY";
      if (!limits.signal.aborted && !isOutOfMemory) throw error;
      return {
        skipped: `needs ${limits.signal.reason ?? "more memory than Node has"} to read; save it as text`,
      };
    } finally {
      clearInterval(watch);
    }
  });
