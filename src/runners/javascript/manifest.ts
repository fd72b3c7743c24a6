import { z } from "zod";
import { parseJson } from "../../records/json.ts";
import type { Package } from "../package.ts";

export const Strings = z.record(z.string(), z.string()).catch({});
const Manifest = z.looseObject({
  name: z.string().optional().catch(undefined),
  version: z.string().catch(""),
  packageManager: z.string().catch(""),
  scripts: Strings,
  dependencies: Strings,
  devDependencies: Strings,
  peerDependencies: Strings,
  optionalDependencies: Strings,
});
export type Manifest = z.infer<typeof Manifest>;

export const parseObject = (text: string | undefined): Record<string, unknown> | undefined =>
  parseJson(text, z.record(z.string(), z.unknown()));

/** Computes a fact about a package once per tree. */
export function perPackage<T>(compute: (pkg: Package) => T): (pkg: Package) => T {
  const known = new WeakMap<Package, T>();
  return (pkg) => {
    if (!known.has(pkg)) known.set(pkg, compute(pkg));
    return known.get(pkg) as T;
  };
}

export const manifestOf = perPackage(
  (pkg): Manifest => Manifest.parse(parseObject(pkg.read("package.json")) ?? {}),
);

export function declares(pkg: Package, dependency: string): boolean {
  const { dependencies, devDependencies } = manifestOf(pkg);
  return Object.hasOwn(dependencies, dependency) || Object.hasOwn(devDependencies, dependency);
}

export function packageManager(pkg: Package): "npm" | "pnpm" | "yarn" {
  for (const folder of pkg.lineage) {
    const named = manifestOf(folder).packageManager;
    if (folder.has("pnpm-lock.yaml") || folder.has("pnpm-workspace.yaml") || named.startsWith("pnpm"))
      return "pnpm";
    if (folder.has("yarn.lock") || named.startsWith("yarn")) return "yarn";
  }
  return "npm";
}
