import type { Candidate } from "../records/bug.ts";
import type { Search } from "../records/dossier.ts";
import { runsPhase } from "../records/plan.ts";
import type { Finding } from "./finding.ts";
import { type Repeats, sift } from "./judge/sift.ts";
import { proveCandidates } from "./prove/prove.ts";
import type { Study } from "./study.ts";

export const AWAITING_PROOF = "Proofs are phase 5, which has not run.";

interface Entry {
  searches: Search[];
  sifting: Promise<Repeats>;
  proof: Promise<Finding[]>;
}

/** Sends candidates to be proved as they come in, so that no search waits for another's proofs. */
export class Docket {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly study: Study) {}

  /** With `known`, what this run has reported before, the candidates are first sifted for repeats. */
  file(batch: string, searches: Search[], known?: Candidate[]): void {
    const { study } = this;
    const candidates = searches.flatMap((search) => search.candidates);
    const sifts = known && runsPhase(study.run, "reconcile");
    const sifting = sifts ? sift(study, batch, candidates, known) : Promise.resolve(new Map());
    const proof = sifting.then((repeats) =>
      this.prove(
        batch,
        candidates.filter((candidate) => !repeats.has(candidate)),
      ),
    );
    // Its error is not lost: `findings` throws it.
    proof.catch(() => {});
    this.entries.set(batch, { searches, sifting, proof });
  }

  get searches(): Search[] {
    return this.inOrder().flatMap(({ searches }) => searches);
  }

  /** Of all that has been filed so far. */
  async findings(): Promise<Finding[]> {
    return (await Promise.all(this.inOrder().map(({ proof }) => proof))).flat();
  }

  async repeats(): Promise<[repeat: Candidate, original: Candidate][]> {
    return (await Promise.all(this.inOrder().map(({ sifting }) => sifting))).flatMap((repeats) => [
      ...repeats,
    ]);
  }

  /** By name, because the order of arrival must not reach a key or a rank. */
  private inOrder(): Entry[] {
    return [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
  }

  private async prove(batch: string, candidates: Candidate[]): Promise<Finding[]> {
    const { study } = this;
    if (runsPhase(study.run, "reconcile"))
      return proveCandidates(study, await study.toolchain(), batch, candidates);
    return candidates.map((candidate) => ({
      candidate,
      batch,
      duplicates: [],
      status: "not-run",
      reason: AWAITING_PROOF,
    }));
  }
}
