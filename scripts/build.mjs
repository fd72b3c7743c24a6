// Bundles the program. With an entry and a folder, it bundles that script instead, as the benchmarks do.
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { suffixedImports } from "./imports.mjs";
import { licencesOf } from "./licences.mjs";

const [script, outdir = "dist"] = process.argv.slice(2);

// Half of zod is translations of its messages, which no command uses.
const englishOnly = {
  name: "english-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

// It would be a third of the program, which every command reads, and only the live page uses it.
const mermaidApart = {
  name: "mermaid-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/mermaid\.js$/ }, () => ({ external: true }));
    bundler.onLoad({ filter: /mermaid\.tiny\.js$/ }, () => ({
      contents: 'export default require("./mermaid.js").default;',
    }));
  },
};

/**
 * The commands whose start matters most run from smaller copies of the program, without the other commands.
 * `modules` are those of `src/cli/` that they load.
 */
const ABRIDGED = [
  { name: "survey", commands: ["survey"], modules: ["survey"] },
  { name: "answering", commands: ["next", "status", "submit", "claim", "exec"], modules: ["next", "orders"] },
];

function onlyCommandsIn(modules) {
  const kept = [...modules, "zod-config", "ask"].map((name) => `./${name}.ts`);
  const listsCommands = /src.cli.(program|\w+-options)\.ts$/;
  return {
    name: "only-commands",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\/[\w-]+\.ts$/ }, ({ path, importer, kind }) =>
        kind === "dynamic-import" && listsCommands.test(importer) && !kept.includes(path)
          ? { external: true }
          : undefined,
      ),
  };
}

const COMMON = {
  metafile: true,
  bundle: true,
  platform: "node",
  target: "node20.19",
  // Less to parse. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  // The first finds its WebAssembly beside its own file. The others are an optional install, for `fleet`.
  external: ["web-tree-sitter", "bullmq", "ioredis"],
  plugins: [englishOnly, suffixedImports],
  logLevel: "warning",
};

const buildModules = (entryPoints) =>
  build({
    ...COMMON,
    entryPoints: {
      ...entryPoints,
      converter: "src/survey/documents/converter.ts",
      reader: "src/survey/reader.ts",
    },
    outdir,
    outExtension: { ".js": ".mjs" },
    format: "esm",
    splitting: true,
    define: { __filename: "import.meta.filename" },
    banner: {
      js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
    },
  });

/** CommonJS, because setting up Node's loader of ES modules takes a quarter as long as starting Node. */
async function buildStarter() {
  const entryPoints = { proofbook: "src/cli/start.ts" };
  const define = { ABRIDGED: JSON.stringify(ABRIDGED) };
  const built = await build({ ...COMMON, entryPoints, outdir, format: "cjs", define });
  writeFileSync(`${outdir}/package.json`, '{ "type": "commonjs" }\n');
  chmodSync(`${outdir}/proofbook.js`, 0o755);
  return built;
}

const buildMermaid = () =>
  build({
    ...COMMON,
    stdin: { contents: 'export { default } from "@mermaid-js/tiny/dist/mermaid.tiny.js?raw";' },
    outfile: `${outdir}/mermaid.js`,
    format: "cjs",
  });

/** One function, which the starter compiles and calls. A module in it still runs only once it is imported. */
async function buildProgram(name, ...plugins) {
  const outfile = `${outdir}/${name}.js`;
  const built = await build({
    ...COMMON,
    entryPoints: ["src/cli/main.ts"],
    outfile,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "bundleUrl", "import.meta.filename": "__filename" },
    banner: { js: '(function (module, require, __filename, bundleUrl) { "use strict";' },
    footer: { js: "})" },
    plugins: [mermaidApart, ...plugins, ...COMMON.plugins],
  });
  // ASCII is read without decoding. esbuild escapes all but regular expressions, where the same escapes hold.
  const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(outfile, readFileSync(outfile, "utf8").replace(/[\u0080-\uffff]/g, escaped));
  return built;
}

rmSync(outdir, { recursive: true, force: true });
const builds = await Promise.all(
  script
    ? [buildModules({ proofbook: script })]
    : [
        buildStarter(),
        buildProgram("program"),
        ...ABRIDGED.map(({ name, modules }) => buildProgram(name, onlyCommandsIn(modules))),
        buildMermaid(),
        buildModules(),
      ],
);
const outputs = Object.assign({}, ...builds.map(({ metafile }) => metafile.outputs));
writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, `${licencesOf({ outputs })}\n`);
