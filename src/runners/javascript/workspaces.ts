import { posix } from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { unique } from "../../records/collections.ts";
import { ancestorsOf } from "../../workspace/files.ts";
import type { Package } from "../package.ts";
import { manifestOf, perPackage } from "./manifest.ts";
import { SOURCE } from "./test-files.ts";

const Globs = z.array(z.string());
const Members = z
  .union([Globs, z.object({ packages: Globs }).transform(({ packages }) => packages)])
  .catch([]);

function memberGlobs(pkg: Package): string[] {
  try {
    return Members.parse(parseYaml(pkg.read("pnpm-workspace.yaml") ?? "") ?? manifestOf(pkg).workspaces);
  } catch {
    return [];
  }
}

/** The packages that an npm, yarn or pnpm workspace lists. None for a folder that is not its root. */
export const membersOf = perPackage((root): Package[] => {
  const globs = memberGlobs(root).map((glob) => glob.replace(/^(!?)\.\//, "$1").replace(/\/$/, ""));
  const wanted = globs.filter((glob) => glob && !glob.startsWith("!"));
  if (wanted.length === 0) return [];
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(wanted, { ignore });
  return root.files
    .filter((file) => file.endsWith("/package.json") && isMember(posix.dirname(file)))
    .map((file) => root.repository.packageAt(posix.join(root.dir, posix.dirname(file))));
});

export const workspaceRoot = (pkg: Package): Package | undefined =>
  pkg.lineage.find((folder) => membersOf(folder).length > 0);

/** The package that a path from the repository's root belongs to. */
export function ownerOf({ repository }: Package, path: string): Package {
  const owner = ancestorsOf(path).find((dir) => repository.packageAt(dir).has("package.json"));
  return repository.packageAt(owner ?? "");
}

/** A module that a file asks for: a package's name, or a path from the repository's root. */
type Import = { file: string } & ({ name: string } | { path: string });

const SPECIFIER = /\b(?:from|import|require|requireActual|importActual)\s*(?:\(\s*)?["']([^"'\n]+)["']/g;

/** A pattern is enough here: an import that is only a comment costs a needless run, and no more. */
export const importsOf = perPackage((pkg): Import[] =>
  pkg.files
    .filter((file) => SOURCE.test(file) && ownerOf(pkg, posix.join(pkg.dir, file)) === pkg)
    .flatMap((file) =>
      [...(pkg.read(file) ?? "").matchAll(SPECIFIER)].map(([, specifier = ""]) =>
        specifier.startsWith(".")
          ? { file, path: posix.join(pkg.dir, posix.dirname(file), specifier).replace(/^\.\/?$|\/$/, "") }
          : { file, name: specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/") },
      ),
    ),
);

/** The repository's other packages that this one declares or imports. Hoisting lets it import undeclared ones. */
export const siblingsLoadedBy = perPackage((pkg): Package[] => {
  const root = workspaceRoot(pkg);
  const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifestOf(pkg);
  const declared = Object.entries({
    ...peerDependencies,
    ...optionalDependencies,
    ...devDependencies,
    ...dependencies,
  });
  const imports = importsOf(pkg);
  const names = new Set([
    ...declared.map(([name, range]) => range.match(/^workspace:(.+)@/)?.[1] ?? name),
    ...imports.flatMap((entry) => ("name" in entry ? [entry.name] : [])),
  ]);
  const linked = declared.flatMap(
    ([, range]) => range.match(/^(?:file:|link:|portal:|workspace:(?=\.))(.+)/)?.[1] ?? [],
  );
  const paths = [
    ...linked.map((path) => posix.join(pkg.dir, path)),
    ...imports.flatMap((entry) => ("path" in entry ? [entry.path] : [])),
  ];
  return unique([
    ...(root ? [root, ...membersOf(root)] : []).filter((member) => names.has(manifestOf(member).name ?? "")),
    // A folder above holds every package, and a change to its own files affects all suites anyway.
    ...paths.map((path) => ownerOf(pkg, `${path}/.`)).filter((owner) => !pkg.lineage.includes(owner)),
  ]).filter((sibling) => sibling !== pkg);
});

/** These packages and all that they load, each after its dependencies. A cycle is cut where it closes. */
export function inDependencyOrder(packages: Package[]): Package[] {
  const [seen, ordered] = [new Set<Package>(), [] as Package[]];
  const visit = (pkg: Package): void => {
    if (seen.has(pkg)) return;
    seen.add(pkg);
    siblingsLoadedBy(pkg).forEach(visit);
    ordered.push(pkg);
  };
  packages.forEach(visit);
  return ordered;
}
