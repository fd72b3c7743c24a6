import { join } from "node:path";
import { quote } from "shell-quote";
import { unique } from "../../records/collections.ts";
import { isUnder } from "../../workspace/files.ts";
import type { Command } from "../../workspace/sandbox/confined.ts";
import type { Package } from "../package.ts";
import { brokenRun, type Invocation, type RunContext, type Runner } from "../runner.ts";
import { isStale, outputsOf, testsLoadOwnOutput } from "./build-output.ts";
import { withPackageBins } from "./common.ts";
import { manifestOf } from "./manifest.ts";
import { inDependencyOrder, membersOf, siblingsLoadedBy, workspaceRoot } from "./workspaces.ts";

/** A plan that first rebuilds the stale build output that its tests load. */
export function afterBuilds(plan: Runner["plan"]): Runner["plan"] {
  return (context, selected) => {
    const tests = plan(context, selected);
    if (tests.length === 0) return [];
    let failed = false;
    const builds = [...stalePackagesByBuilder(context)].map(
      ([builder, packages]): Invocation => ({
        ...buildCommand(context, builder, packages),
        read({ stdout, stderr, exitCode }) {
          if (failed || exitCode === 0) return [];
          failed = true;
          const message = `The build of ${manifestOf(builder).name ?? (builder.dir || "the package")} failed: ${stderr}${stdout}`;
          return brokenRun(selected, "load", message);
        },
      }),
    );
    // After a failed build the tests meet old or partial output, so what they report is void.
    const unlessFailed = (test: Invocation): Invocation => ({
      ...test,
      read: (output, reports) => (failed ? [] : test.read(output, reports)),
      resume: (output, reports) => (test.resume?.(output, reports) ?? []).map(unlessFailed),
    });
    return [...builds, ...tests.map(unlessFailed)];
  };
}

const buildScriptOf = (pkg: Package): string | undefined =>
  ["build", "compile"].find((name) => manifestOf(pkg).scripts[name]);

/** In dependency order. A package with no build script of its own is built by its workspace's. */
function stalePackagesByBuilder({ pkg, changed }: RunContext): Map<Package, Package[]> {
  const tested = [...membersOf(pkg), pkg];
  const reached = inDependencyOrder(tested);
  const loadedByOthers = new Set(reached.flatMap(siblingsLoadedBy));
  const byBuilder = new Map<Package, Package[]>();
  for (const each of reached) {
    const builder = [each, workspaceRoot(each)].find((candidate) => candidate && buildScriptOf(candidate));
    if (!builder || outputsOf(each).length === 0) continue;
    if ((loadedByOthers.has(each) || testsLoadOwnOutput(each)) && isStale(each, changed))
      byBuilder.set(builder, [...(byBuilder.get(builder) ?? []), each]);
  }
  return byBuilder;
}

/** The shell runs the script as a package manager would, because those may want the network to start. */
function buildCommand({ root, changed }: RunContext, builder: Package, packages: Package[]): Command {
  const { name = "", version, scripts } = manifestOf(builder);
  const script = buildScriptOf(builder) ?? "";
  const folder = join(root, builder.dir);
  const leftovers = packages.flatMap((pkg) =>
    leftoversOf(pkg, changed).map((path) => join(root, pkg.dir, path)),
  );
  const steps = [
    quote(["cd", folder]),
    ...(leftovers.length ? [quote(["rm", "-rf", ...leftovers])] : []),
    ...[`pre${script}`, script, `post${script}`].flatMap((step) =>
      scripts[step] ? [quote(["sh", "-c", scripts[step]])] : [],
    ),
  ];
  return {
    argv: ["sh", "-c", steps.join(" && ")],
    env: withPackageBins(folder, {
      npm_package_name: name,
      npm_package_version: version,
      npm_lifecycle_event: script,
    }),
  };
}

/** Compilers leave the output of a deleted source behind, so then the output folders go first. */
function leftoversOf(pkg: Package, changed: string[]): string[] {
  if (!changed.some((path) => isUnder(pkg.dir, path) && !pkg.repository.has(path))) return [];
  return unique(outputsOf(pkg).map((path) => path.split("/")[0] ?? "")).filter(
    (top) => /^\w/.test(top) && top !== "node_modules" && !pkg.files.some((file) => isUnder(top, file)),
  );
}
