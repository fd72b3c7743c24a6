// Bundles the program, so that a command loads a few files instead of hundreds.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { suffixedImports } from "./imports.mjs";
import { licencesOf } from "./licences.mjs";

const [entry = "src/cli/main.ts", outdir = "dist"] = process.argv.slice(2);

// Half of zod is translations of its messages, which every command would parse and none uses.
const englishOnly = {
  name: "english-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { proofbook: entry, converter: "src/survey/documents/converter.ts" },
  outdir,
  metafile: true,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Less to parse at each start. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  define: { __filename: "import.meta.filename" },
  // The first finds its WebAssembly beside its own file. The others are an optional install, for `fleet`.
  external: ["web-tree-sitter", "bullmq", "ioredis"],
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
  },
  plugins: [englishOnly, suffixedImports],
  logLevel: "warning",
});
chmodSync(`${outdir}/proofbook.js`, 0o755);
writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, `${licencesOf(metafile)}\n`);
