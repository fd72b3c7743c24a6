import { mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { cannotRun } from "../records/failure.ts";
import { clip, oneLine } from "../records/text.ts";
import { isInside, realPath } from "../workspace/files.ts";
import { Git } from "../workspace/git/git.ts";
import { redactor } from "../workspace/sandbox/secrets.ts";
import { inherit } from "../workspace/sandbox/toolchains.ts";
import { type Address, PROTOCOLS } from "./address.ts";

/** Readers are shown the last few commits to each file. */
const DEPTH = 200;
/** How this machine reaches its git hosts. */
const OWN_ACCESS = ["GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"];
/** From variables, the login reaches neither the list of processes nor a file. */
const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$LOGIN_USER" "$LOGIN_PASSWORD"; }; f`;

/** The checkout's git, without this machine's configuration, whose filters a repository could ask for. */
export const gitOf = (folder: string): Git =>
  Git.isolated(join(folder, ".git")).withIndex(join(folder, ".git", "index"), folder);

/** Checks a ref out in a new folder, and returns its commit. Submodules are left out, as they name more addresses. */
export async function clone(
  { url, login }: Address,
  ref: string,
  folder: string,
  localFolders: string[],
): Promise<string> {
  const source = isAbsolute(url) ? allowedPath(url, localFolders) : url;
  mkdirSync(folder, { recursive: true });
  const git = Git.inFolder(folder);
  await git.bytes(["init", "--quiet", "--template="]);
  // The first drops this machine's helpers, which would store the login. The second answers only this host.
  const helpers = login
    ? ["-c", "credential.helper=", "-c", `credential.${new URL(url).origin}.helper=${LOGIN_HELPER}`]
    : [];
  const secrets: Record<string, string> = login
    ? { LOGIN_USER: login.user, LOGIN_PASSWORD: login.password }
    : {};
  const fetched = await git.attempt(
    [
      ...helpers,
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      "--no-auto-gc",
      `--depth=${DEPTH}`,
      "--",
      source,
      ref,
    ],
    {
      env: {
        ...inherit(OWN_ACCESS),
        ...secrets,
        GIT_TERMINAL_PROMPT: "0",
        GIT_ALLOW_PROTOCOL: isAbsolute(url) ? "file" : PROTOCOLS.join(":"),
      },
    },
  );
  if (fetched.exitCode !== 0) {
    const cause = fetched.ending === "timed-out" ? "it took too long" : redactor(secrets, [])(fetched.stderr);
    throw cannotRun(`git could not fetch ${ref}: ${clip(oneLine(cause), 400)}`);
  }
  const commit = await gitOf(folder).text(["rev-parse", "--verify", "FETCH_HEAD^{commit}"]);
  await gitOf(folder).bytes(["checkout", "--quiet", "--detach", commit]);
  return commit;
}

/** One answer for what is absent and what is forbidden, so that a job learns nothing of this machine's files. */
function allowedPath(path: string, localFolders: string[]): string {
  const real = realPath(path);
  if (real && localFolders.some((folder) => isInside(realPath(folder) ?? folder, real))) return real;
  throw cannotRun("The worker has no such folder among those that it was given with --allow-local.");
}
