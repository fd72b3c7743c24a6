import type { z } from "zod";
import { idOf, type Key } from "./key.ts";
import type { Store } from "./store.ts";

/** Work that the program does. It calls no verb. */
export interface StepSpec<T> {
  key: Key;
  /** What it does, for progress: "Running the suite". */
  title: string;
  schema: z.ZodType<T>;
  work(): Promise<T>;
  /** It waits while a command that runs no tests is in charge. */
  runsTests?: boolean;
  /** Such a result is an attempt: it stands until the run is retried, and no other run sees it. */
  isFailure?(result: T): boolean;
  /** A line for progress, once it is done. */
  summarise?(result: T): string | undefined;
}

export type StepRunner = <T>(spec: StepSpec<T>) => Promise<T>;

export const resultNameOf = (id: string): string => `steps/${id}`;
export const resultName = (key: Key): string => resultNameOf(idOf(key));

/** Runs steps at once, outside a pass, and stores what the pipeline can then reuse. */
export const eagerSteps =
  (store: Store): StepRunner =>
  async (spec) => {
    const stored = store.read(resultName(spec.key), spec.schema);
    if (stored !== undefined) return stored;
    const result = await spec.work();
    return spec.isFailure?.(result) ? result : store.settle(resultName(spec.key), spec.schema, result);
  };
