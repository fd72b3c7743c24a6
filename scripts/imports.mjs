// The kinds of import that the source uses beyond modules, for the build and for the tests.
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

/** Shared modules may import what only Node has, as long as the browser calls none of it. */
const withoutNode = {
  name: "without-node",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^(node:|@exodus\/bytes)/ }, () => ({ external: true, sideEffects: false })),
};

/** `import { script, style } from "./main.tsx?bundle"`: that entry, built for a browser. */
export async function browserBundle(entry) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outdir: "browser",
    write: false,
    metafile: true,
    bundle: true,
    minify: true,
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
    legalComments: "none",
    plugins: [withoutNode],
    logLevel: "warning",
  });
  const text = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  const script = `${text(".js")}/*\n${licencesOf(metafile)}\n*/\n`;
  return `export const script = ${JSON.stringify(script)}, style = ${JSON.stringify(text(".css"))};`;
}

/** `import place from "./name.ts?thread"`: the built file of an entry point that `build.mjs` lists. */
export const threadPlace = (entry, base) =>
  `export default new URL("${basename(entry, ".ts")}.mjs", ${base});`;

const LOADERS = {
  "?thread": (path) => ({ contents: threadPlace(path, "import.meta.url"), loader: "js" }),
  // `import text from "./file?raw"`, which vitest understands natively.
  // The text loader would wrap a `.cjs` file's string in an object, which slows all string methods in V8.
  "?raw": (path) => ({
    contents: `export default ${JSON.stringify(readFileSync(path, "utf8"))};`,
    loader: "js",
  }),
  "?bundle": async (path) => ({ contents: await browserBundle(path), loader: "js" }),
};

export const suffixedImports = {
  name: "suffixed-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /\?(raw|bundle|thread)$/ }, ({ path, resolveDir }) => {
      const [file, kind] = path.split("?");
      return { path: resolve(file.startsWith(".") ? resolveDir : "node_modules", file), suffix: `?${kind}` };
    });
    bundler.onLoad({ filter: /./ }, ({ path, suffix }) => LOADERS[suffix]?.(path));
  },
};
