import { posix } from "node:path";
import type { Package } from "../package.ts";
import { manifestOf, type Section, sectionFor } from "./manifest.ts";

/** Something that cargo builds into one test program. */
export interface Target extends Section {
  kind: "lib" | "bin" | "test" | "example" | "bench";
  name: string;
  /** The crate's root file. */
  path: string;
}

const isTested = ({ test }: Section): boolean => test;

export function targetsOf(pkg: Package): Target[] {
  const { package: own, lib, bin, test, example, bench } = manifestOf(pkg);
  if (!own) return [];
  const foundIn = (folder: string): Section[] =>
    pkg.files.flatMap((file) => {
      const name = file.match(new RegExp(`^${folder}/([^/.][^/]*)(?:/main)?\\.rs$`))?.[1];
      return name ? [sectionFor(name, file)] : [];
    });
  const complete = (kind: Target["kind"], listed: Section[], found: Section[], auto: boolean): Target[] => {
    const isListed = ({ name, path }: Section): boolean =>
      listed.some((section) => section.name === name || posix.normalize(section.path ?? "") === path);
    return [...listed, ...found.filter((section) => auto && !isListed(section))]
      .map(({ name = own.name, path, ...section }) => ({
        ...section,
        kind,
        name,
        path: posix.normalize(path ?? found.find((other) => other.name === name)?.path ?? ""),
      }))
      .filter(({ path }) => pkg.has(path));
  };
  return [
    ...complete("lib", [{ ...lib, path: lib.path ?? "src/lib.rs" }], [], false),
    ...complete("bin", bin, [sectionFor(own.name, "src/main.rs"), ...foundIn("src/bin")], own.autobins),
    ...complete("test", test, foundIn("tests"), own.autotests),
    ...complete("example", example.filter(isTested), foundIn("examples"), false),
    ...complete("bench", bench.filter(isTested), foundIn("benches"), false),
  ];
}

/** The targets that a file, which need not exist, may be part of. */
export function targetsHolding(file: string, targets: Target[], pkg: Package): Target[] {
  const roots = targets.filter(({ path }) => path === file);
  if (roots.length) return roots;
  return targets.filter(({ kind, path }) => {
    const [first = ""] = posix.relative(posix.dirname(`/${path}`), `/${file}`).split("/");
    if (first === ".." || (kind !== "test" && file.startsWith("tests/"))) return false;
    // Other roots share their folder, so only a declaration tells whose module it is.
    if (kind === "lib" || posix.basename(path) === "main.rs") return true;
    const modules = [...(pkg.read(path) ?? "").matchAll(/\bmod\s+(\w+)|\bpath\s*=\s*"([^"/]+)/g)];
    return modules.some(([, name, folder]) => first === name || first === `${name}.rs` || first === folder);
  });
}

/** The file of the innermost module that has one, for a test such as `parser::tests::empty`. */
export function fileOfTest(name: string, target: Target, pkg: Package): string {
  const modules = name.split("::").slice(0, -1);
  const candidates = modules.flatMap((_, depth) => {
    const stem = posix.join(posix.dirname(target.path), ...modules.slice(0, depth + 1));
    return [`${stem}.rs`, `${stem}/mod.rs`];
  });
  return candidates.findLast((file) => pkg.has(file)) ?? target.path;
}
