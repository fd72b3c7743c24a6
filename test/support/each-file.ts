// Test files share a worker, so each leaves it as it found it.
import { afterAll, vi } from "vitest";
import { setVariables } from "./variables.ts";

const variables = { ...process.env };

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  setVariables(variables);
});
