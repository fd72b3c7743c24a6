import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Documents, RUN_STORE } from "../../records/develop.ts";
import { badInput } from "../../records/failure.ts";
import { fingerprint } from "../../records/hash.ts";
import { readTextInside, statsOf, writeInside } from "../../workspace/files.ts";
import { filesOf, owns } from "../artifacts/step.ts";
import { bare, inOrder, revisionOf, statedRevision } from "../documents/revision.ts";
import type { Job } from "../job.ts";
import { ARTIFACTS } from "../steps/artifacts.ts";
import { latestFiles, renderFolder } from "./render.ts";

const LARGEST_FILE = 2 ** 20;

/** The Markdown files of a run's folder. */
export function readFolder(folder: string, within = ""): Documents {
  const files: Documents = {};
  for (const entry of readdirSync(join(folder, within), { withFileTypes: true })) {
    const path = within + entry.name;
    if (entry.isDirectory() && path !== RUN_STORE) Object.assign(files, readFolder(folder, `${path}/`));
    if (!entry.isFile() || !path.endsWith(".md")) continue;
    const isArtifact = ARTIFACTS.some((artifact) => owns(artifact, path));
    if (isArtifact && (statsOf(join(folder, path))?.size ?? 0) > LARGEST_FILE)
      throw badInput(`${join(folder, path)} is over 1 MB, which is more than anyone can review. Shorten it.`);
    files[path] = readTextInside(folder, path) ?? "";
  }
  return files;
}

/** The run's folder, which both the program and the user write to. */
export class Folder {
  private readonly path: string;
  private readonly onDisk: Documents;

  constructor(private readonly job: Job) {
    this.path = join(job.snapshots.project.dir, job.folder);
    this.onDisk = readFolder(this.path);
  }

  /** Stores what has been edited by hand as new revisions. True if there was any. */
  takeEdits(): boolean {
    const { journal, phase } = this.job;
    let isEdited = false;
    for (const artifact of ARTIFACTS) {
      const { name } = artifact;
      const history = journal.history(name);
      if (!phase.reached.has(name) && history.length === 0) continue;
      // A configuration that came with the folder is weighed where it is read.
      if (name === "config" && history.length === 0 && this.isAsFound(filesOf(artifact, this.onDisk)))
        continue;
      const current = latestFiles(this.job, name);
      const last = history.at(-1);
      const undoes = (path: string, text: string): boolean =>
        last?.is === "edited" && last.from?.[path] === bare(text);
      const edits = Object.entries(filesOf(artifact, this.onDisk)).filter(
        ([path, text]) =>
          text.trim() && bare(text) !== current[path] && (!this.isOurs(path, text) || undoes(path, text)),
      );
      if (edits.length === 0) continue;
      const files = inOrder({
        ...current,
        ...Object.fromEntries(edits.map(([path, text]) => [path, bare(text)])),
      });
      const isStale = edits.some(([path, text]) => {
        const stated = statedRevision(text);
        return stated !== undefined && current[path] !== undefined && stated !== revisionOf(current[path]);
      });
      const from = Object.keys(current).length ? current : undefined;
      journal.add([name, history.length, files], { is: "edited", artifact: name, files, from, isStale });
      isEdited = true;
    }
    return isEdited;
  }

  /** Brings the files up to date. What it did not write itself, and has not stored, it leaves alone. */
  write(): void {
    const { journal, workshop } = this.job;
    // Once a run has ended and been written down, its files are the project's.
    if (workshop.store.read("closed", z.null()) === null) return;
    const rendered = renderFolder(this.job);
    for (const [path, text] of Object.entries(rendered)) {
      const present = this.onDisk[path];
      if (present === text) continue;
      if (present?.trim() && bare(present) !== bare(text) && !this.isOurs(path, present)) continue;
      workshop.store.create(markOf(path, text), null);
      writeInside(this.path, path, text);
    }
    for (const [path, text] of Object.entries(this.onDisk))
      if (!(path in rendered) && this.isOurs(path, text)) rmSync(join(this.path, path), { force: true });
    if (journal.end) workshop.store.create("closed", null);
  }

  private isAsFound(files: Documents): boolean {
    return Object.entries(files).every(([path, text]) => this.job.run.found[path] === bare(text));
  }

  /** A checkout or a merge can bring back what we wrote long ago, and that is no edit. */
  private isOurs(path: string, text: string): boolean {
    return this.job.workshop.store.read(markOf(path, text), z.null()) === null;
  }
}

const markOf = (path: string, text: string): string =>
  `written/${fingerprint([path, statedRevision(text), bare(text)]).slice(0, 24)}`;
