import { posix } from "node:path";
import { unique } from "../../records/collections.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Command } from "../../workspace/sandbox/confined.ts";
import type { Package } from "../package.ts";
import { brokenRun, type Runner } from "../runner.ts";
import { java, launcher, QUICK_START } from "./common.ts";
import advice from "./maven.md?raw";
import { graftPom, modulesOf } from "./pom.ts";
import { classOf, JavaReports } from "./reports.ts";

const WRAPPER = {
  tool: "mvn",
  wrapper: "mvnw",
  properties: ".mvn/wrapper/maven-wrapper.properties",
  downloads: '"$HOME"/.m2/wrapper/dists',
};
/** Checks of style and licence headers say nothing about a bug, and would refuse a test for its looks. */
const SKIPPED_CHECKS = [
  ...["checkstyle", "spotless.check", "spring-javaformat", "fmt", "pmd"],
  ...["rat", "license", "jacoco", "animal.sniffer"],
];
const OPTIONS = [
  ...["--offline", "--batch-mode", "-Dstyle.color=never"],
  // The sandbox hides settings.xml, and Maven would refuse what it once fetched from a mirror named there.
  "-Daether.enhancedLocalRepository.trackingFilename=_proofbook.repositories",
  // Maven 4's name for it.
  "-Daether.lrm.enhanced.trackingFilename=_proofbook.repositories",
  ...SKIPPED_CHECKS.map((plugin) => `-D${plugin}.skip=true`),
];
const CRASHED = /forked VM terminated|Crashed tests:|There was an error in the forked process/;

export const maven: Runner = {
  ...java,
  name: "maven",
  advice,
  manifests: ["pom.xml"],
  // A module is built from the top of its reactor, so that it loads its siblings' code and not installed jars.
  detect: (pkg) =>
    pkg.has("pom.xml") &&
    !pkg.lineage.slice(1).some((outer) => reactorOf(outer).includes(within(outer, pkg))),
  probe: ({ pkg }) => [mvn(pkg, ["--version"]), mvn(pkg, ["--quiet", "test", "-DskipTests"])],
  install: (pkg) => `${pkg.has("mvnw") ? "./mvnw" : "mvn"} test`,
  lacksDependency: (message) => /in offline mode|Could not resolve dependencies/.test(message),
  mixedFiles: {
    match: /(^|\/)(pom\.xml|mvnw)$/,
    graft: ({ path, product, tests }) => (path.endsWith("mvnw") ? tests : graftPom(product, tests)),
  },

  plan({ pkg }, selected) {
    const modules = reactorOf(pkg);
    const files = selected?.every((file) => java.sources.test(file)) ? selected : undefined;
    const owners = unique(
      (files ?? []).map((file) => ancestorsOf(file).find((dir) => modules.includes(dir))),
    );
    const classes = (files ?? []).map((file) => classOf(file, pkg).replaceAll(".", "/"));
    const selection = [
      `-Dtest=${classes.flatMap((path) => [path, `${path}$*`]).join(",")}`,
      ...["-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"],
      ...(owners.includes("") ? [] : ["--projects", owners.join(","), "--also-make"]),
    ];
    const args = ["--quiet", "--fail-at-end", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false"];
    return [
      {
        ...mvn(pkg, [...args, ...(files ? selection : []), "test"]),
        read({ stdout, stderr, exitCode }, reports) {
          const reader = new JavaReports(pkg, true);
          const cases = modules.flatMap((module) =>
            reader.read(
              module,
              reports.glob("package", posix.join(module, "target/surefire-reports/TEST-*.xml")),
            ),
          );
          const errors = stdout.match(/^\[ERROR\] \S.*/gm)?.join("\n") ?? `${stdout}${stderr}`;
          // Told to ignore failures, some versions of Surefire ignore a dead JVM too.
          if (CRASHED.test(stdout)) return [...cases, ...brokenRun(files, "crash", errors)];
          return exitCode === 0 ? cases : [...cases, ...brokenRun(files, "load", errors)];
        },
      },
    ];
  },
};

function mvn(pkg: Package, args: string[]): Command {
  // A report that came with the tree is not one of this run.
  const script = `find . -path '*/target/surefire-reports/*' -delete; ${launcher(pkg, WRAPPER)}`;
  return { argv: ["sh", "-c", script, "mvn", ...OPTIONS, ...args], env: { MAVEN_OPTS: QUICK_START } };
}

const within = (outer: Package, inner: Package): string => posix.relative(`/${outer.dir}`, `/${inner.dir}`);

/** The folders of a POM and of all the modules under it. */
function reactorOf(pkg: Package): string[] {
  const found = new Set([""]);
  for (const dir of found) {
    for (const module of modulesOf(pkg.read(posix.join(dir, "pom.xml"))))
      found.add(posix.relative(`/${pkg.dir}`, posix.join("/", pkg.dir, dir, module)));
  }
  return [...found];
}
