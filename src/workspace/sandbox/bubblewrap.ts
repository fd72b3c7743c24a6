import { accessSync, constants, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { unique } from "../../records/collections.ts";
import { oneLine } from "../../records/text.ts";
import { isInside, realPath, statsOf } from "../files.ts";
import { holdsNul, notStarted, type ProcessResult, type ProcessSpec, runProcess } from "../process.ts";
import type { Confinement, Sandbox } from "./confinement.ts";
import { passesLink } from "./reach.ts";
import { behindRelay, RELAY_FOLDER, withRelay } from "./relay.ts";

// Only the system is shown. Sibling projects, other homes and the sockets under /run and /var are not.
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap", "/sys"];
// Root keeps its right to read its own files, even with no capabilities.
const SYSTEM_SECRETS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
];
const ISOLATION = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];

/** Tests bubblewrap by using it: an installed one may still be blocked, by AppArmor or by an outer sandbox. */
export async function openBubblewrap(): Promise<Sandbox | { problem: string }> {
  const program = findProgram();
  if (!program) {
    return {
      problem: "bubblewrap is not installed. Install it (`apt install bubblewrap`, `dnf install bubblewrap`)",
    };
  }
  const bwrap = (...args: string[]): Promise<ProcessResult> =>
    runProcess({ argv: [program, ...args], cwd: "/", env: {}, deadlineMs: 20_000 });
  const [version, plain, overlaid] = await Promise.all([
    bwrap("--version"),
    bwrap(...ISOLATION, ...systemMounts(), "/bin/sh", "-c", ":"),
    bwrap(
      ...ISOLATION,
      ...systemMounts(),
      "--overlay-src",
      "/usr/bin",
      "--tmp-overlay",
      "/tmp",
      "/bin/sh",
      "-c",
      ":",
    ),
  ]);
  if (plain.exitCode !== 0) {
    return {
      problem: `bubblewrap can't start (${oneLine(plain.stderr)}). Allow it to create user namespaces (on Ubuntu 24.04, with an AppArmor profile for bwrap)`,
    };
  }
  return {
    name: version.stdout.toString().trim(),
    standsInForOrigin: true,
    overlays: overlaid.exitCode === 0,
    privateLoopback: true,
    async run(spec, confinement) {
      // It would end a variable early, and bubblewrap would read the rest as options.
      if (holdsNul(spec)) return notStarted(spec.argv[0] ?? "", "a NUL in its arguments or variables");
      const { network, ports } = confinement.grants;
      if (network || ports.length === 0) return start(program, spec, options(confinement));
      return withRelay(ports, (folder) =>
        start(program, behindRelay(spec, ports), [
          ...options(confinement),
          "--ro-bind",
          folder,
          RELAY_FOLDER,
        ]),
      );
    },
  };
}

/** Found once, and never in the folders through which a project puts its own programs on PATH. */
function findProgram(): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/"))
    .filter((folder) => !statsOf(join(folder, "..", "pyvenv.cfg")))
    .map((folder) => join(folder, "bwrap"))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** bubblewrap starts outside the sandbox, where LD_PRELOAD would be obeyed, so it gets no variable itself. */
function start(program: string, spec: ProcessSpec, options: string[]): Promise<ProcessResult> {
  const variables = Object.entries(spec.env).flatMap(([name, value]) =>
    value === undefined ? [] : ["--setenv", name, value],
  );
  return runProcess({
    ...spec,
    argv: [program, ...options, "--args", "3", "--chdir", spec.cwd, "--", ...spec.argv],
    cwd: "/",
    env: {},
    privateInput: Buffer.from(["--clearenv", ...variables].map((word) => `${word}\0`).join("")),
  });
}

function systemMounts(): string[] {
  const shown = SYSTEM.flatMap((path) => {
    const stats = statsOf(path);
    if (!stats) return [];
    return stats.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  const masked = SYSTEM_SECRETS.flatMap((path) => {
    const stats = statsOf(path);
    if (stats?.isDirectory()) return ["--tmpfs", path];
    return stats?.isFile() ? ["--ro-bind", "/dev/null", path] : [];
  });
  return [
    ...shown,
    ...masked,
    ...["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--dir", "/var/tmp"],
    // Clients look for a granted socket under either name.
    ...["--dir", "/run", "--symlink", "../run", "/var/run"],
  ];
}

function options(confinement: Confinement): string[] {
  const { workspace, origin, writable, readable, disposable, grants } = confinement;
  const mount = (target: string, ...args: string[]): { target: string; args: string[] } => ({
    target,
    args: [...args, target],
  });
  const sockets = unique(grants.sockets.flatMap((path) => [path, realPath(path) ?? path]));
  const mounts = [
    ...(homedir() === "/" ? [] : [mount(homedir(), "--tmpfs")]),
    ...[...readable, ...sockets].map((path) => mount(path, "--ro-bind-try", path)),
    // systemd keeps the file behind /etc/resolv.conf here.
    ...(grants.network ? [mount("/run/systemd/resolve", "--ro-bind-try", "/run/systemd/resolve")] : []),
    ...[workspace, ...writable].map((path) => mount(path, "--bind", path)),
    mount(origin, "--bind", workspace),
    ...disposable.map(({ source, target }) => mount(target, "--overlay-src", source, "--tmp-overlay")),
    // bubblewrap makes a mount point before it confines anything, and would follow a claim's link to do so.
  ].filter(({ target }) => !isInside(origin, target) || !passesLink(workspace, relative(origin, target)));
  // A later mount covers an earlier one, so parents go first.
  mounts.sort((a, b) => a.target.length - b.target.length);
  return [
    ...ISOLATION,
    ...(grants.network ? ["--share-net"] : []),
    ...systemMounts(),
    ...mounts.flatMap(({ args }) => args),
  ];
}
