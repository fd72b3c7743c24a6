import type { Log, Store } from "../engine/store.ts";
import { type ArtifactName, type DevelopRun, type Event, JournalEntry } from "../records/develop.ts";
import { fingerprint } from "../records/hash.ts";

export type EventOf<Kind extends Event["is"]> = Extract<Event, { is: Kind }>;
export type Revision = Extract<Event, { artifact: ArtifactName }>;
export type Approval = EventOf<"approved">;

/**
 * What people did to a run, in order. Orders and tests are replayed by their keys; approvals, edits and
 * feedback are read from here, so that a replay starts at the step that is open.
 */
export class Journal {
  private readonly log: Log<JournalEntry>;
  private entries: JournalEntry[];
  /** Not the count of entries, since a damaged one may have been deleted. */
  private lastNumber: number;

  constructor(
    store: Store,
    private readonly run: DevelopRun,
  ) {
    this.log = store.log("journal", JournalEntry);
    [this.lastNumber, this.entries] = [this.log.end, this.log.all()];
  }

  get length(): number {
    return this.entries.length;
  }

  get phase(): number {
    return this.run.first_phase + this.all("finished").filter(({ isLast }) => !isLast).length;
  }

  /** The event that ended the run. */
  get end(): EventOf<"finished" | "abandoned"> | undefined {
    return this.all("finished").find(({ isLast }) => isLast) ?? this.all("abandoned")[0];
  }

  /** False if this cause has had its event, in an earlier pass or in another process. */
  add(cause: unknown, event: Event, phase = this.phase): boolean {
    const entry = { cause: fingerprint([cause, event.is, phase]), phase, event };
    while (!this.entries.some((earlier) => earlier.cause === entry.cause)) {
      if (this.log.appendAfter(this.lastNumber, entry)) {
        this.entries.push(entry);
        this.lastNumber++;
        return true;
      }
      [this.lastNumber, this.entries] = [this.log.end, this.log.all()];
    }
    return false;
  }

  all<Kind extends Event["is"]>(kind: Kind): (EventOf<Kind> & { phase: number })[] {
    return this.entries.flatMap(({ event, phase }) =>
      event.is === kind ? [{ ...(event as EventOf<Kind>), phase }] : [],
    );
  }

  /** An artifact's revisions in one phase. The configuration is the same in all. */
  history(artifact: ArtifactName, phase = this.phase): Revision[] {
    return this.entries.flatMap(({ event, phase: own }) =>
      "artifact" in event && event.artifact === artifact && (own === phase || artifact === "config")
        ? [event]
        : [],
    );
  }

  approvals(artifact: ArtifactName, phase = this.phase): Approval[] {
    return this.history(artifact, phase).filter((revision) => revision.is === "approved");
  }

  /** The latest approval, even if the artifact has been reopened since. */
  approval(artifact: ArtifactName, phase = this.phase): Approval | undefined {
    return this.approvals(artifact, phase).at(-1);
  }

  /** The approval that one artifact had when another was given `later`. */
  approvalBefore(artifact: ArtifactName, later: Approval): Approval | undefined {
    const earlier = this.entries.slice(
      0,
      this.entries.findIndex(({ event }) => event === later),
    );
    return this.approvals(artifact).findLast((approval) => earlier.some(({ event }) => event === approval));
  }

  /** Sends an artifact back to its author. */
  reopen(
    cause: unknown,
    artifact: ArtifactName,
    heading: string,
    comment: string,
    phase = this.phase,
  ): boolean {
    const files = this.history(artifact, phase).at(-1)?.files ?? {};
    return this.add(cause, { is: "feedback", artifact, files, heading, comment }, phase);
  }
}
