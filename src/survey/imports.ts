import { posix } from "node:path";
import { cached, groupBy, unique } from "../records/collections.ts";

/** A file as an import names it: no extension, and a folder's index file as the folder. */
const moduleName = (path: string): string =>
  path.replace(/(\.d)?\.\w+$/, "").replace(/(^|\/)(index|__init__|mod|lib)$/, "") || ".";

/**
 * Resolves imports by file name alone, the same way in every language. That is enough to tell a reader where
 * to look, and needs no build system.
 */
export function importResolver(paths: readonly string[]): (from: string, imported: string[]) => string[] {
  const byModule = groupBy(paths, moduleName);
  const suffixes = paths.flatMap((path) => {
    const parts = (path.endsWith(".go") ? posix.dirname(path) : moduleName(path)).split("/");
    return parts.map((_, skipped) => ({ suffix: parts.slice(skipped).join("/"), path }));
  });
  const bySuffix = groupBy(suffixes, ({ suffix }) => suffix);

  const relativeTo = (from: string, name: string): string[] => {
    const target = posix.join(posix.dirname(from), name).replace(/\/$/, "");
    return (
      byModule.get(target) ??
      byModule.get(moduleName(target)) ??
      byModule.get(moduleName(`${target}.x`)) ??
      []
    );
  };
  const resolved = new Map<string, string[]>();
  const named = (from: string, names: string[]): string[] => {
    const name = names.find((candidate) => bySuffix.has(candidate)) ?? "";
    const isGo = from.endsWith(".go");
    return cached(resolved, `${isGo} ${name}`, () => {
      const matches = (bySuffix.get(name) ?? [])
        .map(({ path }) => path)
        .filter((path) => isGo || !path.endsWith(".go"));
      return isGo || matches.length <= 2 ? matches : [];
    });
  };

  const resolve = (from: string, name: string): string[] => {
    const [, dots = "", rest = ""] = name.match(/^(\.*)(.*)$/s) ?? [];
    if (from.endsWith(".py") && dots)
      return relativeTo(from, "../".repeat(dots.length - 1) + rest.replaceAll(".", "/"));
    if (dots) return relativeTo(from, name);
    if (/\.[cm]?[jt]sx?$/.test(from))
      return /^[@~#]\//.test(name) ? named(from, [moduleName(name.slice(2))]) : [];
    if (/\.h\w*$/.test(name)) return named(from, [moduleName(name)]);
    const parts = name
      .split(from.endsWith(".go") ? "/" : /\.|::/)
      .filter((part) => !/^(crate|self|super)$/.test(part));
    // A Go path starts with its module's address; elsewhere the last part may be a symbol and not a file.
    const spellings = from.endsWith(".go")
      ? parts.map((_, at) => parts.slice(at))
      : [parts, parts.slice(0, -1)];
    return named(
      from,
      spellings.map((spelling) => spelling.join("/")),
    );
  };
  return (from, imported) =>
    unique(imported.flatMap((name) => resolve(from, name))).filter((path) => path !== from);
}
