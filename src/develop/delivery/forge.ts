import { z } from "zod";
import { clip, oneLine } from "../../records/text.ts";
import { Git } from "../../workspace/git/git.ts";
import { runProcess } from "../../workspace/process.ts";
import type { Job } from "../job.ts";

/** What there is to deliver to. */
const Forge = z.object({ remote: z.string().optional(), hasGh: z.boolean(), hasCi: z.boolean() });
type Forge = z.infer<typeof Forge>;

/** `git push` or `gh` failed. The user is told, and may try again. */
class ForgeError extends Error {}

const DEADLINE_MS = 8 * 60_000;

/** With the user's own environment, credentials and hooks, as if they had typed it. */
async function run(job: Job, argv: string[], input?: string, more: NodeJS.ProcessEnv = {}): Promise<string> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", GH_PROMPT_DISABLED: "1", ...more };
  const result = await runProcess({
    argv,
    cwd: job.snapshots.project.root,
    env,
    input,
    deadlineMs: DEADLINE_MS,
  });
  if (result.exitCode === 0) return result.stdout.toString().trim();
  // A remote's address may hold a token.
  const said = oneLine(result.stderr).replace(/\/\/[^/@\s]+@/g, "//");
  throw new ForgeError(`\`${argv.slice(0, 3).join(" ")}\` failed: ${clip(said || result.ending, 600)}`);
}

type Gh = (args: string[], input?: string) => Promise<string>;

/** Among several remotes, gh would choose `upstream`, whichever one has the branch. */
async function ghFor(job: Job, remote: string): Promise<Gh> {
  const git = Git.inFolder(job.snapshots.project.root);
  const hasOthers = (await git.text(["remote"])) !== remote;
  const address = hasOthers ? await git.text(["remote", "get-url", "--push", "--", remote]) : undefined;
  // Either of these would colour its JSON.
  const env = { CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined, GH_REPO: address };
  return (args, input) => run(job, ["gh", ...args], input, env);
}

async function ghJson<T>(gh: Gh, args: string[], row: z.ZodObject & z.ZodType<T>): Promise<T[]> {
  const output = await gh([...args, "--json", Object.keys(row.shape).join()]);
  return z.array(row).parse(JSON.parse(output)) as T[];
}

/** Looks only at this machine. */
export function findForge(job: Job, occasion: unknown): Promise<Forge> {
  const { snapshots, phase, run: started } = job;
  return job.engine.step({
    key: job.key("forge", "", [occasion, phase.head.tree]),
    title: "Looking for a remote",
    schema: Forge,
    async work() {
      const git = Git.inFolder(snapshots.project.root);
      const remotes = (await git.text(["remote"])).split("\n").filter(Boolean);
      // In the order in which `git push` goes by them.
      const branch = `branch.${started.base_branch}`;
      const configured = await Promise.all(
        [`${branch}.pushRemote`, "remote.pushDefault", `${branch}.remote`].map((key) =>
          git.ask(["config", key]),
        ),
      );
      const remote = [...configured, "origin"].find((name) => name && remotes.includes(name)) ?? remotes[0];
      const hasGh = remote !== undefined && (await run(job, ["gh", "--version"]).catch(() => "")) !== "";
      const hasCi = (await snapshots.paths(phase.head.tree)).some((path) =>
        path.startsWith(".github/workflows/"),
      );
      return { remote, hasGh, hasCi };
    },
  });
}

/** Never forced, so it can't lose anything that is on the remote. */
export const push = (job: Job, remote: string, commit: string, branch: string): Promise<string> =>
  run(job, ["git", "push", "--", remote, `${commit}:refs/heads/${branch}`]);

/** Returns its address. One that is open already is not made twice. */
export async function openPullRequest(
  job: Job,
  remote: string,
  branch: string,
  title: string,
  body: string,
): Promise<string> {
  const gh = await ghFor(job, remote);
  const listed = await ghJson(
    gh,
    ["pr", "list", "--head", branch, "--state", "open"],
    z.object({ url: z.string(), isCrossRepository: z.boolean() }),
  );
  // The list also has those from any fork's branch of that name.
  const open = listed.find(({ isCrossRepository }) => !isCrossRepository);
  if (open) return open.url;
  const base = job.run.base_branch ? ["--base", job.run.base_branch] : [];
  return gh(["pr", "create", "--head", branch, ...base, "--title", title, "--body-file", "-"], body);
}

const WorkflowRun = z.object({
  databaseId: z.number(),
  headSha: z.string(),
  workflowName: z.string(),
  status: z.string(),
  conclusion: z.string(),
  url: z.string(),
});

export const CiRun = z.object({
  name: z.string(),
  url: z.string(),
  state: z.enum(["passed", "failed", "running"]),
  log: z.string(),
});
export type CiRun = z.infer<typeof CiRun>;

/** A commit's workflow runs, after waiting a while for those that have not ended. */
export async function ciRunsOf(job: Job, remote: string, branch: string, commit: string): Promise<CiRun[]> {
  const gh = await ghFor(job, remote);
  // Debian 12's gh has no --commit, and without a limit it lists only 20.
  const list = async () =>
    (await ghJson(gh, ["run", "list", "--branch", branch, "--limit", "200"], WorkflowRun)).filter(
      ({ headSha }) => headSha === commit,
    );
  const first = await list();
  const running = first.filter(({ status }) => status !== "completed");
  await Promise.allSettled(running.map(({ databaseId }) => gh(["run", "watch", String(databaseId)])));
  return Promise.all(
    (running.length ? await list() : first).map(
      async ({ databaseId, workflowName: name, status, conclusion, url }) => {
        if (status !== "completed") return { name, url, state: "running", log: "" };
        if (["success", "skipped", "neutral"].includes(conclusion))
          return { name, url, state: "passed", log: "" };
        const log = await gh(["run", "view", String(databaseId), "--log-failed"]).catch(() => "");
        return { name, url, state: "failed", log: log.slice(-6000) || conclusion };
      },
    ),
  );
}

type Done<T> = { value: T } | { problem: string };

/** Work on the outside world. It looks before it acts, so a kill at any point is harmless. */
export function outside<T>(
  job: Job,
  title: string,
  occasion: unknown,
  schema: z.ZodType<T>,
  work: () => Promise<T>,
): Promise<Done<T>> {
  return job.engine.step<Done<T>>({
    key: job.key("outside", title, [occasion, job.phase.head.tree]),
    title,
    schema: z.union([z.object({ problem: z.string() }), z.object({ value: schema })]),
    runsTests: true,
    work: () =>
      work().then(
        (value) => ({ value }),
        (error) => {
          if (error instanceof ForgeError) return { problem: error.message };
          throw error;
        },
      ),
  });
}
