import type { Engine } from "../engine/engine.ts";
import type { Lab } from "../proof/lab.ts";
import type { AuditRun } from "../records/audit.ts";
import type { Files } from "../runners/package.ts";
import type { Runner } from "../runners/runner.ts";
import type { Project } from "../workspace/project.ts";
import type { Finding } from "./finding.ts";

/** What an audit's stages work with. Only a step may use what is asynchronous here. */
export interface Audit {
  engine: Engine;
  run: AuditRun;
  project: Project;
  outputDir: string;
  runners: readonly Runner[];
  /** The settings that can change a proof's outcome. */
  testSettings: unknown;
  /** A file of the snapshot, by its path in the project. */
  read(path: string): string | undefined;
  files(): Promise<Files>;
  lab(): Promise<Lab>;
  /** Hears of findings each time that a stage has tried or judged them, long before the run has results. */
  onTried?(findings: Finding[]): void;
}
