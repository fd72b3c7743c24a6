// A bundle carries other packages' code, so it carries their notices.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Code that a package has itself bundled without its notice. */
const CONTAINS = {
  unpdf: "Contains PDF.js, copyright Mozilla Foundation, under the Apache License 2.0.",
};

/** The notices of every package that esbuild's metafile shows in the output. */
export function licencesOf({ outputs }) {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].map(noticeOf).sort().join("\n\n\n");
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").replaceAll("\r", "").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map(read);
  // Some packages name their licence and ship no text of it.
  if (texts.length === 0 && !license) throw new Error(`${name} has no licence, so it can't be bundled.`);
  const heading = [`${name} ${version}`, license, author?.name ?? author].filter(Boolean).join(", ");
  return [`== ${heading}`, ...texts, CONTAINS[name] ?? []].flat().join("\n\n");
}
