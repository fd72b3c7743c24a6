import { delimiter, dirname, join } from "node:path";
import picomatch from "picomatch";
import type { Command } from "../../workspace/sandbox/confined.ts";
import type { Package } from "../package.ts";
import type { Runner } from "../runner.ts";
import { declares, packageManager, parseObject, Strings } from "./manifest.ts";
import { productScripts } from "./scripts.ts";
import { holdsTests, SOURCE } from "./test-files.ts";
import { siblingsLoadedBy } from "./workspaces.ts";

const TEST_KEYS = ["devDependencies", "jest", "mocha", "tap", "ava", "nyc", "c8", "vitest", "babel"];

/** What every JavaScript runner has in common. */
export const javascript = {
  manifests: ["package.json"],
  sources: SOURCE,
  holdsTests,
  dependsOn: (pkg) => siblingsLoadedBy(pkg).map(({ dir }) => dir),
  install: (pkg) => `${packageManager(pkg)} install`,
  lacksDependency(message, pkg) {
    const name = message.match(
      /(?:Cannot find (?:module|package)|Failed to resolve import) ['"]((?:@[^/'"]+\/)?[^/'".][^/'"]*)/,
    )?.[1];
    return (
      name !== undefined && pkg.lineage.some((folder) => declares(folder, name)) && !isInstalled(pkg, name)
    );
  },
  mixedFiles: { match: /(^|\/)package\.json$/, graft: graftManifest },
} satisfies Partial<Runner>;

const isInstalled = (pkg: Package, name: string): boolean =>
  pkg.lineage.some((folder) => folder.isInstalled(`node_modules/${name}`));

function graftManifest({ product, tests }: { product: string; tests: string }): string {
  const [kept, donor] = [parseObject(product), parseObject(tests) ?? {}];
  if (!kept) return product;
  const [keptScripts, donorScripts] = [Strings.parse(kept.scripts), Strings.parse(donor.scripts)];
  const [keptBuild, donorBuild] = [productScripts(keptScripts), productScripts(donorScripts)];
  const scripts = [
    ...Object.entries(donorScripts).filter(([name]) => !donorBuild.has(name)),
    ...Object.entries(keptScripts).filter(([name]) => keptBuild.has(name)),
  ];
  const entries = [
    ...Object.entries(kept).filter(([key]) => !TEST_KEYS.includes(key) && key !== "scripts"),
    ...Object.entries(donor).filter(([key]) => TEST_KEYS.includes(key)),
    ["scripts", Object.fromEntries(scripts)],
  ];
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}

/** Prints the version of an installed package, and fails if the project can't load it. */
export const versionOf = (name: string): Command => ({
  argv: [
    "node",
    "-e",
    `const fs = require("fs"), name = process.argv[1];
     const file = require.resolve.paths(name).map((dir) => dir + "/" + name + "/package.json").find(fs.existsSync);
     if (!file) { console.error(name + " is not installed"); process.exit(1); }
     console.log(JSON.parse(fs.readFileSync(file)).version + " on Node " + process.version);`,
    name,
  ],
});

/** Runs a program from the nearest `node_modules/.bin`, as a package script would. */
export function withPackageBins(cwd: string, env: Record<string, string> = {}): Record<string, string> {
  const upFrom = (dir: string): string[] => (dir === dirname(dir) ? [dir] : [dir, ...upFrom(dirname(dir))]);
  const bins = upFrom(cwd).map((dir) => join(dir, "node_modules", ".bin"));
  return { ...env, PATH: [...bins, process.env.PATH].join(delimiter) };
}

/** The package's files that a script's arguments name, as files, folders or globs. */
export function filesMatching(pkg: Package, patterns: string[]): string[] {
  const globs = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, "")).filter(Boolean);
  if (globs.length === 0) return [];
  const matches = picomatch(globs.flatMap((glob) => [glob, `${glob}/**`]));
  return pkg.files.filter((file) => SOURCE.test(file) && matches(file));
}

/** A file name that no program can take for an option. */
export const asPath = (file: string): string => (file.startsWith("-") ? `./${file}` : file);
