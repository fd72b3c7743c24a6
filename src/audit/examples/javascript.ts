import { join, posix } from "node:path";
import { unique } from "../../records/collections.ts";
import { afterBuilds } from "../../runners/javascript/builds.ts";
import { manifestOf } from "../../runners/javascript/manifest.ts";
import { isTestSide } from "../../runners/javascript/test-files.ts";
import type { Package } from "../../runners/package.ts";
import type { Runner } from "../../runners/runner.ts";
import type { Session, Statement } from "../../survey/examples/example.ts";
import { type Dialect, typicalTest } from "./dialect.ts";
import { javascriptTest } from "./javascript-test.ts";
import script from "./run-examples.mjs?raw";

const BINDS_A_PACKAGE =
  /^(?:import( \* as)?|const|let|var) ([\w$]+) (?:from |= require\()["']([^"']+)["']\)?;?$/gm;
const SPECIFIER = /(?<=\b(?:require|import)\()(["'])([^"']+)\1/g;

export function javascriptDialect(pkg: Package, runner: Runner): Dialect {
  const { name = "", type, main, exports } = manifestOf(pkg);
  const { folder, prefix, suffix } = namingAfter(typicalTest(pkg, runner) ?? "", pkg);
  const isModule =
    runner.name === "vitest" ||
    /\.(m.|ts)$|\.m.s$/.test(suffix) ||
    (type === "module" && !suffix.endsWith(".cjs"));
  const isOwn = (specifier = ""): boolean =>
    specifier.startsWith(".") || `${specifier}/`.startsWith(`${name}/`);

  /** A specifier of a document, as a test must write it. With `exports`, a package can import itself by name. */
  const relocate = (specifier: string, from: string): string => {
    const isRelative = specifier.startsWith(".");
    if (!isOwn(specifier) || (exports && !isRelative)) return specifier;
    const base = isRelative
      ? posix.join(posix.dirname(from), specifier)
      : posix.join(pkg.dir, specifier.slice(name.length + 1));
    const isRoot = posix.relative(`/${pkg.dir}`, `/${base}`) === "";
    const target = isRoot ? posix.join(pkg.dir, typeof main === "string" ? main : "index.js") : base;
    const file =
      [target, `${target}.js`, `${target}/index.js`].find((path) => pkg.repository.has(path)) ?? target;
    return posix.relative(`/${folder}`, `/${file}`).replace(/^(?!\.\.\/)/, "./");
  };
  const portable = (code: string, { path }: Session): string =>
    asDeclaration(code, isModule).replace(SPECIFIER, (_, _quote, specifier) =>
      JSON.stringify(relocate(specifier, path)),
    );

  // Doc comments and later pages go on using the name that the README gives the package.
  const readme = pkg.read(pkg.files.find((file) => /^readme\.(md|markdown)$/i.test(file)) ?? "") ?? "";
  const customary = [...readme.matchAll(BINDS_A_PACKAGE)].filter(({ 3: specifier }) => specifier === name);
  const implied = (code: string, defined: string, imports: string): Statement => ({
    ...{ line: 0, endLine: 0, block: -1 },
    ...{ code: `import ${code} from ${JSON.stringify(imports)};`, defines: [defined], uses: [], imports },
  });
  const nickname = name.replace(/^@.*\/|\.js$/g, "").replace(/\W+(\w)/g, (_, letter) => letter.toUpperCase());

  const anchor = posix.join(folder, "doc-examples.test.mjs");
  return {
    scripts: { "run-examples.mjs": script },
    // Modules load as they would from a test, and naming the entry point has it built if it is stale.
    files: {
      [anchor]: `export const load = (name) => import(name);\nexport const entry = () => import(${JSON.stringify(relocate(name, ""))});\n`,
    },
    prepare: afterBuilds,
    command: ({ scratch, root }) => ({
      argv: ["node", join(scratch, "run-examples.mjs"), join(root, anchor)],
    }),
    importsProduct: (_, { imports }) => isOwn(imports),
    complete(session) {
      const { path, describes, statements } = session;
      const own = path.endsWith("ts") ? name : `./${posix.basename(path)}`;
      const isDefault = new RegExp(
        `(export default (async )?(function |class )?|module\\.exports = (function |class )?)${describes?.replaceAll("$", "\\$")}\\b`,
      ).test(describes ? (pkg.repository.read(path) ?? "") : "");
      const candidates = [
        ...customary.map(({ 1: star, 2: bound = "" }) =>
          implied(star ? `* as ${bound}` : bound, bound, name),
        ),
        ...(describes ? [implied(isDefault ? describes : `{ ${describes} }`, describes, own)] : []),
        implied(nickname, nickname, name),
      ];
      const defined = new Set<string>();
      const free = statements.flatMap(({ defines, uses }) => {
        for (const each of defines) defined.add(each);
        return uses.filter((used) => !defined.has(used) && !(used in globalThis));
      });
      const imports = unique(free).flatMap(
        (used) => candidates.find(({ defines }) => defines.includes(used)) ?? [],
      );
      return { ...session, statements: [...unique(imports), ...statements] };
    },
    job: (session) => ({
      statements: session.statements.map(({ code, defines, promise, sketch, imports }) =>
        sketch
          ? null
          : {
              code: portable(promise?.expression ?? code, session),
              defines,
              isImport: imports !== undefined,
              documented: promise?.expression && promise.text,
            },
      ),
    }),
    test: (session, seen, id) => ({
      path: posix.join(folder, `${prefix}doc-example-${id}${suffix}`),
      text: javascriptTest(session, seen, {
        runner: runner.name,
        isModule,
        isTypeScript: suffix.endsWith("ts"),
        portable: (code) => portable(code, session),
      }),
    }),
  };
}

/** Where a new test goes, and how its name starts and ends, so that it is collected as the model is. */
function namingAfter(model: string, pkg: Package): { folder: string; prefix: string; suffix: string } {
  const prefix = /(^|\/)test-[^/]*$/.test(model) ? "test-" : "";
  const suffix = model.match(/([._-](test|spec))?\.[cm]?[jt]s(?=x?$)/)?.[0] ?? ".js";
  const folder = posix.dirname(model);
  // A lone `test.js` gives no pattern to follow.
  return isTestSide(posix.join(folder, `${prefix}new${suffix}`))
    ? { folder: posix.join(pkg.dir, folder), prefix, suffix }
    : { folder: posix.join(pkg.dir, "test"), prefix: "", suffix: `.test${suffix}` };
}

/** An import statement as a declaration, which may stand inside a test. */
function asDeclaration(code: string, isModule: boolean): string {
  const [, clause = "", specifier] =
    code.match(/^import\s*(?!\s)(?:([^"'(]*)from\s*)?(["'][^"']+["'])/) ?? [];
  if (!specifier) return code.replace(/^export (default )?/, "");
  const loaded = isModule ? `await import(${specifier})` : `require(${specifier})`;
  const whole = clause.match(/\*\s*as\s+([\w$]+)/)?.[1];
  const main = clause.match(/^[\w$]+/)?.[0];
  const named = clause
    .match(/\{([^{}]*)\}/)?.[1]
    ?.replace(/\btype [\w$]+,?/g, "")
    .replace(/\b\s+as\s+/g, ": ");
  const bindings = [
    whole && `${whole} = ${loaded}`,
    main && (isModule ? `{ default: ${main} } = ${loaded}` : `${main} = ${loaded}.default ?? ${loaded}`),
    named && `{${named}} = ${loaded}`,
  ].filter(Boolean);
  return bindings.length ? `const ${bindings.join(", ")};` : `${loaded};`;
}
