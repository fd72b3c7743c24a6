import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Package } from "../package.ts";
import { parseToml, valueAt } from "../toml.ts";

const Table = z.record(z.string(), z.unknown()).catch(() => ({}));
type Table = z.infer<typeof Table>;

const Section = z.object({
  name: z.string().optional(),
  path: z.string().optional(),
  test: z.boolean().default(true),
  doctest: z.boolean().default(true),
  harness: z.boolean().default(true),
  "required-features": z.array(z.string()).default([]),
  "crate-type": z.array(z.string()).default(["lib"]),
});
export type Section = z.infer<typeof Section>;
export const sectionFor = (name: string, path: string): Section => Section.parse({ name, path });

/** Examples and benchmarks are tests only where they say so. */
const OptIn = z.array(Section.extend({ test: z.boolean().default(false) })).catch([]);
const Enabled = z.boolean().catch(true);
const Manifest = z.object({
  package: z.object({ name: z.string(), autotests: Enabled, autobins: Enabled }).optional().catch(undefined),
  lib: Section.catch(Section.parse({})),
  bin: z.array(Section).catch([]),
  test: z.array(Section).catch([]),
  example: OptIn,
  bench: OptIn,
  workspace: Table,
});

export const manifestOf = (pkg: Package): z.infer<typeof Manifest> =>
  Manifest.parse(parseToml(pkg.read("Cargo.toml")) ?? {});

/** The folders, from the repository's root, of the crates that this one loads by path. */
export function pathDependencies(pkg: Package): string[] {
  const tomlOf = (folder: Package): Table => parseToml(folder.read("Cargo.toml")) ?? {};
  const manifest = tomlOf(pkg);
  const root = pkg.lineage.find((folder) => tomlOf(folder).workspace) ?? pkg;
  const folderOf = (owner: Package, dependency: unknown): string[] => {
    const path = valueAt(dependency, ["path"]);
    return typeof path === "string" ? [posix.join("/", owner.dir, path).replace(/^\/|\/$/g, "")] : [];
  };
  const declared = [manifest, ...Object.values(Table.parse(manifest.target))]
    .flatMap((scope) => ["", "dev-", "build-"].map((kind) => valueAt(scope, [`${kind}dependencies`])))
    .flatMap((table) => Object.entries(Table.parse(table)))
    .flatMap(([name, dependency]) =>
      valueAt(dependency, ["workspace"])
        ? folderOf(root, valueAt(tomlOf(root), ["workspace", "dependencies", name]))
        : folderOf(pkg, dependency),
    );
  const patches = Object.values(Table.parse(tomlOf(root).patch)).flatMap((source) =>
    Object.values(Table.parse(source)).flatMap((dependency) => folderOf(root, dependency)),
  );
  return [...declared, ...patches];
}

/** A table with a value replaced or removed. Keys are sorted and emptied tables go, so equal content reads the same. */
function withValue(table: unknown, [key = "", ...deeper]: string[], value: unknown): Table | undefined {
  const inner = deeper.length ? withValue(valueAt(table, [key]), deeper, value) : value;
  const entries = Object.entries({ ...Table.parse(table), [key]: inner }).filter(
    ([, kept]) => kept !== undefined,
  );
  return entries.length ? Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))) : undefined;
}

// The profiles count because turning off overflow checks there silences a test and fixes nothing.
const TEST_KEYS = ["dev-dependencies", "test", "bench", "package.autotests", "profile.test", "profile.dev"];

export function graftManifest(product: string, tests: string): string {
  const [kept, donor] = [parseToml(product), parseToml(tests)];
  if (!kept || !donor) return product;
  const platforms = Object.keys({ ...Table.parse(kept.target), ...Table.parse(donor.target) });
  const places = [
    ...TEST_KEYS.map((key) => key.split(".")),
    ...platforms.map((platform) => ["target", platform, "dev-dependencies"]),
  ];
  return stringify(places.reduce((table, keys) => withValue(table, keys, valueAt(donor, keys)) ?? {}, kept));
}

const Lock = z.object({
  package: z
    .array(z.object({ name: z.string(), version: z.string(), source: z.string().optional() }))
    .catch([]),
});

/** Whether Cargo.lock only pins more crates, or Cargo.toml only offers the workspace's members more. */
export function onlyGains({ path, before, after }: { path: string; before: string; after: string }): boolean {
  const [old, current] = [parseToml(before), parseToml(after)];
  if (!old || !current || !before) return false;
  if (path.endsWith(".lock")) {
    const pins = (lock: Table): string[] => Lock.parse(lock).package.map((pin) => JSON.stringify(pin));
    const kept = new Set(pins(current));
    return pins(old).every((pin) => kept.has(pin));
  }
  const keys = ["workspace", "dependencies"];
  const [offered, offering] = [Table.parse(valueAt(old, keys)), Table.parse(valueAt(current, keys))];
  return (
    Object.keys(offering).length > Object.keys(offered).length &&
    isDeepStrictEqual(withValue(current, keys, offering), withValue(old, keys, { ...offering, ...offered }))
  );
}
