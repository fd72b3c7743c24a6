import type { Search } from "../../records/dossier.ts";
import type { Examination } from "../examine.ts";
import type { Finding } from "../finding.ts";
import type { Triage } from "../judge/triage.ts";
import type { Toolchain } from "../survey.ts";

/** All that a run has when its last order is answered. */
export interface Gathered extends Examination {
  toolchain: Toolchain;
  searches: Search[];
  findings: Finding[];
  triaged: Triage;
}
