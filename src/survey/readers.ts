import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import reader from "./reader.ts?thread";
import { type Reading, readSource, type SourceText } from "./reading.ts";

/** Less text than this is parsed before a thread has paid for its start. */
const CHARACTERS_ALONE = 256 * 1024;
/** Enough files to keep the thread busy while a long one is parsed here. */
export const BACKLOG = 16;
/** Left to itself, the thread's heap would grow as large as the program's. */
const YOUNG_HEAP_MB = 8;

interface Waiting {
  resolve(reading: Reading): void;
  reject(error: unknown): void;
}

/** Reads source files here and, once there prove to be many, on a second thread too. */
export class Readers {
  private characters = 0;
  private mayUseThread = availableParallelism() > 1;
  private thread?: Worker;
  private readonly backlog = new Map<string, Waiting>();

  read(source: SourceText): Promise<Reading> {
    this.characters += source.text.length;
    if (!this.mayUseThread || this.characters < CHARACTERS_ALONE || this.backlog.size >= BACKLOG)
      return readSource(source);
    this.thread ??= this.start();
    this.thread.postMessage(source);
    return new Promise((resolve, reject) => this.backlog.set(source.path, { resolve, reject }));
  }

  close(): void {
    this.mayUseThread = false;
    void this.thread?.terminate();
  }

  private start(): Worker {
    return new Worker(reader, { resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB } })
      .on("message", ([path, reading]: [string, Reading]) => {
        this.backlog.get(path)?.resolve(reading);
        this.backlog.delete(path);
      })
      .on("error", (error) => {
        this.close();
        for (const { reject } of this.backlog.values()) reject(error);
      });
  }
}
