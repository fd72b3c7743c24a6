import { delimiter, join } from "node:path";
import type { Command } from "../workspace/sandbox/confined.ts";
import { withPackageBins } from "./javascript/common.ts";
import { manifestOf } from "./javascript/manifest.ts";
import type { Package } from "./package.ts";

/** One of the project's own tools. A formatter rewrites files; any other passes or fails. */
export interface ProjectCheck extends Command {
  name: string;
  formats?: boolean;
}

interface Place {
  pkg: Package;
  /** The package's folder, as commands see it. */
  cwd: string;
  cache: string;
}

const SCRIPT_CHECKS = [
  /^(format|fmt|prettier)[:-]check$|^check[:-](format|prettier)$/,
  /^(test:)?lint$/,
  /^(type-?check|check[:-]types|tsc|test:types(cript)?)$/,
];

function javascript({ pkg, cwd }: Place): ProjectCheck[] {
  const names = Object.keys(manifestOf(pkg).scripts);
  const script = (name: string): ProjectCheck => ({
    name: `npm run ${name}`,
    argv: ["npm", "run", "--silent", name],
    env: withPackageBins(cwd),
  });
  const checks = SCRIPT_CHECKS.flatMap((pattern) => names.find((name) => pattern.test(name)) ?? []).map(
    script,
  );
  const formatter = ["format", "fmt", "format:fix", "format:write", "lint:fix"].find((name) =>
    names.includes(name),
  );
  const needsCompiler = pkg.has("tsconfig.json") && !names.some((name) => SCRIPT_CHECKS[2]?.test(name));
  return [
    ...(formatter ? [{ ...script(formatter), formats: true }] : []),
    ...checks,
    ...(needsCompiler
      ? [{ name: "tsc --noEmit", argv: ["tsc", "--noEmit"], env: withPackageBins(cwd) }]
      : []),
  ];
}

function python({ pkg, cwd }: Place): ProjectCheck[] {
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((file) => pkg.read(file) ?? "").join("\n");
  const uses = (tool: string, ...files: string[]): boolean =>
    new RegExp(`^\\[(tool\\.)?${tool}[.\\]]`, "m").test(settings) || files.some((file) => pkg.has(file));
  const env = { PATH: [join(cwd, ".venv/bin"), join(cwd, "venv/bin"), process.env.PATH].join(delimiter) };
  const ruff = uses("ruff", "ruff.toml", ".ruff.toml");
  return [
    ...(uses("black") ? [tool("black .", true)] : ruff ? [tool("ruff format .", true)] : []),
    ...(ruff ? [tool("ruff check .")] : []),
    ...(uses("flake8", ".flake8") ? [tool("flake8 --extend-exclude=.venv,venv")] : []),
    ...(uses("mypy", "mypy.ini", ".mypy.ini") ? [tool("mypy .")] : []),
  ].map((check) => ({ ...check, env }));
}

const go = ({ pkg }: Place): ProjectCheck[] =>
  pkg.has("go.mod") ? [tool("gofmt -w .", true), tool("go vet ./...")] : [];

const rust = ({ pkg, cache }: Place): ProjectCheck[] =>
  pkg.has("Cargo.toml")
    ? [
        tool("cargo fmt", true),
        { ...tool("cargo clippy --offline --all-targets"), env: { CARGO_TARGET_DIR: `${cache}/clippy` } },
      ]
    : [];

function java({ pkg }: Place): ProjectCheck[] {
  const [pom, gradle] = [
    pkg.read("pom.xml") ?? "",
    pkg.read("build.gradle") ?? pkg.read("build.gradle.kts") ?? "",
  ];
  const wrapper = pkg.has("gradlew") ? "./gradlew" : "gradle";
  return [
    pom.includes("spotless") && tool("mvn -o -q spotless:apply", true),
    pom.includes("maven-checkstyle-plugin") && tool("mvn -o -q checkstyle:check"),
    gradle.includes("spotless") && tool(`${wrapper} --offline --no-daemon spotlessApply`, true),
    gradle.includes("checkstyle") && tool(`${wrapper} --offline --no-daemon checkstyleMain checkstyleTest`),
  ].filter((check) => check !== false);
}

function c({ pkg }: Place): ProjectCheck[] {
  const sources = pkg.has(".clang-format") ? pkg.files.filter((file) => /\.[ch](c|pp|xx)?$/.test(file)) : [];
  return sources.length
    ? [
        {
          name: "clang-format",
          argv: ["clang-format", "-i", ...sources.map((file) => `./${file}`)],
          formats: true,
        },
      ]
    : [];
}

const tool = (command: string, formats = false): ProjectCheck => ({
  name: command,
  argv: command.split(" "),
  formats,
});

/** The formatters, linters and type checks that a package has set up. */
export const projectChecks = (place: Place): ProjectCheck[] =>
  [javascript, python, go, rust, java, c].flatMap((find) => find(place));
