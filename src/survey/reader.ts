// The thread that `readers.ts` starts. It answers each file with its reading.
import { parentPort } from "node:worker_threads";
import { readSource, type SourceText } from "./reading.ts";

parentPort?.on("message", async (source: SourceText) => {
  parentPort?.postMessage([source.path, await readSource(source)]);
});
