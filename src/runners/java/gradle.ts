import { posix } from "node:path";
import { unique } from "../../records/collections.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Command } from "../../workspace/sandbox/confined.ts";
import type { Package } from "../package.ts";
import { brokenRun, type Runner } from "../runner.ts";
import { java, launcher, QUICK_START } from "./common.ts";
import advice from "./gradle.md?raw";
import { graftGradleScript } from "./gradle-script.ts";
import initScript from "./report-tests.init.gradle?raw";
import { classOf, JavaReports, SOURCE } from "./reports.ts";

const SETTINGS = ["settings.gradle", "settings.gradle.kts"];
const BUILDS = ["build.gradle", "build.gradle.kts"];
const INIT_SCRIPT = "report-tests.init.gradle";
const WRAPPER = {
  tool: "gradle",
  wrapper: "gradlew",
  properties: "gradle/wrapper/gradle-wrapper.properties",
  downloads: '"$(printenv GRADLE_USER_HOME || echo "$HOME/.gradle")"/wrapper/dists',
};
const OPTIONS = ["--offline", "--no-daemon", "--no-watch-fs", "--console=plain", "--quiet"];
const CRASHED =
  /Gradle Test Executor \d+' finished with non-zero|Test process encountered an unexpected problem/;

const hasAny = (pkg: Package, names: string[]): boolean => names.some((name) => pkg.has(name));

export const gradle: Runner = {
  ...java,
  name: "gradle",
  advice,
  manifests: [...SETTINGS, ...BUILDS],
  scripts: { [INIT_SCRIPT]: initScript },
  // The nearest settings file marks the top of a build.
  detect: (pkg) =>
    hasAny(pkg, SETTINGS) || (hasAny(pkg, BUILDS) && !pkg.lineage.some((outer) => hasAny(outer, SETTINGS))),
  probe: ({ pkg }) => [
    {
      argv: [
        "sh",
        "-c",
        `version=$(${launcher(pkg, WRAPPER)}) && echo "$version" | grep '^Gradle '`,
        "gradle",
        "--version",
      ],
    },
    start(pkg, ["testClasses"]),
  ],
  install: (pkg) => `${pkg.has("gradlew") ? "./gradlew" : "gradle"} test`,
  lacksDependency: (message) => /available for offline mode/.test(message),
  mixedFiles: {
    match: /(^|\/)([^/]+\.gradle(\.kts)?|gradlew)$/,
    graft({ path, product, tests }) {
      if (path.endsWith("gradlew")) return tests;
      return graftGradleScript(product, tests);
    },
  },

  plan({ pkg, scratch }, selected) {
    const files = selected?.every((file) => SOURCE.test(file)) ? selected : undefined;
    const command = start(pkg, ["--continue", "--init-script", posix.join(scratch, INIT_SCRIPT), "test"]);
    return [
      {
        argv: command.argv,
        env: {
          ...command.env,
          PROOFBOOK_REPORTS: posix.join(scratch, "reports"),
          PROOFBOOK_CLASSES: (files ?? []).map((file) => classOf(file, pkg)).join(","),
        },
        read({ stderr, exitCode }, reports) {
          const reader = new JavaReports(pkg);
          // Any folder above a source file may be a module: only the settings script knows.
          const modules = unique(pkg.files.filter((file) => SOURCE.test(file)).flatMap(ancestorsOf));
          const cases = modules.flatMap((module) =>
            reader.read(module, reports.glob("scratch", posix.join("reports", module, ".junit/*/*.xml"))),
          );
          if (exitCode === 0) return cases;
          const errors = stderr.replace(/^Picked up JAVA_TOOL_OPTIONS.*/gm, "").trim();
          return [...cases, ...brokenRun(files, CRASHED.test(stderr) ? "crash" : "load", errors)];
        },
      },
    ];
  },
};

function start(pkg: Package, args: string[]): Command {
  return {
    // The configuration cache would replay the selection of an earlier run.
    argv: ["sh", "-c", launcher(pkg, WRAPPER), "gradle", ...OPTIONS, "--no-configuration-cache", ...args],
    // This reaches the JVM that Gradle forks for the build, without replacing the project's own options.
    env: { JAVA_TOOL_OPTIONS: QUICK_START },
  };
}
