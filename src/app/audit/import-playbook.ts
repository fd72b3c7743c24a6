import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { documentsOf } from "../../audit/playbook/documents.ts";
import { holdsPlaybook, IMPORT_PLAN, PlaybookFolder } from "../../audit/playbook/folder.ts";
import { readImported, writeImported } from "../../audit/playbook/imported.ts";
import { filesInUse } from "../../audit/playbook/in-use.ts";
import { moveToArchive } from "../../audit/playbook/move.ts";
import { readSeeds } from "../../audit/playbook/read-seeds.ts";
import { exclusively, readOptional, writeOutput } from "../../audit/results/folder.ts";
import { writeGitSettings } from "../../audit/results/ignore.ts";
import { inheritance } from "../../audit/results/read.ts";
import { OUTPUT } from "../../records/audit.ts";
import { isDismissed } from "../../records/disposition.ts";
import { badInput } from "../../records/failure.ts";
import { IMPORTED, Imported, type Seed } from "../../records/seed.ts";
import { compactTime, count, listSome } from "../../records/text.ts";
import { roleOf } from "../../survey/roles.ts";
import { placeInside, readTextInside, statsOf, toJson } from "../../workspace/files.ts";
import { openSandbox } from "../../workspace/sandbox/sandbox.ts";
import type { Context } from "../context.ts";
import { chooseAgent } from "../driving/roster.ts";
import { type PlanRequest, planFor } from "./plan.ts";

/** Written before anything moves, and removed last. It came with the repository, for all we know. */
const Plan = Imported.extend({ entries: z.array(z.string().regex(/^(?!\.\.?$)[^/]+$/)) });
type Plan = z.infer<typeof Plan>;

const COMMAND_FILE_LIMIT = 2 ** 20;
const CI_FILE = /(^|\/)(Jenkinsfile|[Jj]ustfile|Rakefile|GNUmakefile)$|\.(sh|bash|bat|cmd|ps1|mk)$/;

/** Takes over a folder that the original playbook wrote, or finishes doing so. */
export async function importPlaybook(
  context: Context,
  request: PlanRequest,
  notify: (text: string) => void,
): Promise<void> {
  const { outputDir, settings } = context;
  if (!holdsPlaybook(outputDir)) return;
  // Nothing moves unless an audit can follow.
  planFor(request, settings.effort);
  chooseAgent(settings, () => {});
  await openSandbox(settings.sandbox);
  const commands = await commandsOf(context);

  const imported = await exclusively(context, () => {
    if (!holdsPlaybook(outputDir)) return undefined;
    const plan = readPlan(outputDir) ?? makePlan(context, commands);
    const { entries: _, ...record } = plan;
    placeInside(outputDir, plan.archive);
    writeOutput(outputDir, IMPORT_PLAN, toJson(plan));
    moveToArchive(outputDir, plan);
    writeGitSettings(outputDir, []);
    for (const [name, content] of documentsOf(new PlaybookFolder(join(outputDir, plan.archive))))
      writeOutput(outputDir, `${IMPORTED.folder}/${name}`, content);
    writeImported(outputDir, record);
    mkdirSync(join(outputDir, OUTPUT.store), { recursive: true });
    rmSync(join(outputDir, IMPORT_PLAN));
    return record;
  });
  if (imported) notify(describe(settings.output, imported));
}

const readPlan = (outputDir: string): Plan | undefined =>
  readOptional(
    outputDir,
    IMPORT_PLAN,
    Plan,
    `Move the files of ${OUTPUT.runs}/*-PLAYBOOK back, and delete it.`,
  );

function makePlan({ outputDir, project, settings }: Context, commands: string): Plan {
  const runs = join(outputDir, OUTPUT.runs);
  if (statsOf(runs)?.isDirectory() === false)
    throw badInput(`${runs} is in the way of the folder for archives. Rename it and try again.`);
  const folder = new PlaybookFolder(outputDir);
  let archive = `${OUTPUT.runs}/${compactTime(new Date())}-PLAYBOOK`;
  while (existsSync(join(outputDir, archive))) archive += "-2";
  return {
    archive,
    entries: readdirSync(outputDir).filter((name) => name !== OUTPUT.runs),
    kept: filesInUse(folder, settings.output, commands),
    ...readSeeds(folder, project.dir),
  };
}

/** The text of whatever in the repository may run a file. */
async function commandsOf({ project, snapshots }: Context): Promise<string> {
  const { files } = await snapshots.listing();
  return files
    .filter((path) => !/\.md$/i.test(path) && (roleOf(path) === "config" || CI_FILE.test(path)))
    .flatMap((path) => readTextInside(project.root, path, COMMAND_FILE_LIMIT)?.replaceAll("\\", "/") ?? [])
    .join("\n");
}

function describe(output: string, { archive, seeds, kept, problems }: Imported): string {
  const having = (wanted: Seed["status"]): number => seeds.filter(({ status }) => status === wanted).length;
  return [
    `${output}/ was written by the Quality Playbook. It is now archived, whole, in ${output}/${archive}/.`,
    `Imported ${count(having("open"), "bug")} to try again and ${count(having("dismissed"), "dismissal")}: see ${output}/${IMPORTED.page}.`,
    ...(kept.length ? [`Left in place for your tests: ${listSome(kept)}.`] : []),
    ...problems,
  ].join("\n");
}

export interface KnownBug extends Pick<Seed, "id" | "old_id" | "title" | "severity" | "status"> {
  from: "proofbook" | "playbook";
  file: string | null;
  line: number | null;
}

/** The earlier bugs that the next audit would start from, and the dismissals that it would keep. Nothing is written. */
export function listSeeds({ outputDir, project }: Context): KnownBug[] {
  const isPending = holdsPlaybook(outputDir);
  const { seeds = [] } =
    (isPending
      ? (readPlan(outputDir) ?? readSeeds(new PlaybookFolder(outputDir), project.dir))
      : readImported(outputDir)) ?? {};
  const own = !isPending && existsSync(join(outputDir, OUTPUT.record)) ? inheritance(outputDir).earlier : [];
  return [
    ...own.map(({ bug: { id, title, severity, file, line, disposition } }): KnownBug => {
      const status = isDismissed({ disposition }) ? "dismissed" : "open";
      return { id, old_id: null, title, severity, status, from: "proofbook", file, line };
    }),
    ...seeds
      .filter(({ status }) => status === "open" || status === "dismissed")
      .map(({ id, old_id, title, severity, status, places: [place] }): KnownBug => {
        const { path: file = null, line = null } = place ?? {};
        return { id, old_id, title, severity, status, from: "playbook", file, line };
      }),
  ];
}
