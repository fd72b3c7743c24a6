import { unique } from "../../records/collections.ts";
import type { Package } from "../../runners/package.ts";
import { TEST_GROUPS } from "../../runners/python/dependencies.ts";
import { distributionName, normalName, REQUIREMENTS } from "../../runners/python/project.ts";
import { parseToml, valueAt } from "../../runners/toml.ts";

/** A name, extras, versions and a marker. Paths, addresses and options don't fit, as pip would build or obey them. */
const FROM_THE_INDEX =
  /^([a-z\d][\w.-]*) ?(\[[\w, .-]*\] ?)?(\(?[<>=!~][\w<>=!~.,*+ ]*\)? ?)?(;[\w<>=!~.,'"() -]*)?$/i;
/** pip takes a name that ends like this for a file. */
const ARCHIVE = /\.(whl|zip|tar|t?[gx]z|t?bz2?|t?lz|lzma) ?(\[|;|$)/i;

/** What the package and its tests need from the index, and pytest. `setup.py` is a program, so it is not asked. */
export function pythonRequirements(pkg: Package): string[] {
  const pyproject = parseToml(pkg.read("pyproject.toml"));
  const listed = [
    ["project", "dependencies"],
    ...TEST_GROUPS.flatMap((group) => [
      ["project", "optional-dependencies", group],
      ["dependency-groups", group],
    ]),
  ].flatMap((keys) => valueAt(pyproject, keys));
  // Poetry has its own way to write versions, so only the names are taken.
  const ofPoetry = [["dependencies"], ...TEST_GROUPS.map((group) => ["group", group, "dependencies"])]
    .flatMap((keys) => Object.entries(valueAt(pyproject, ["tool", "poetry", ...keys]) ?? {}))
    .flatMap(([name, wanted]) =>
      name !== "python" && (typeof wanted === "string" || valueAt(wanted, ["version"])) ? name : [],
    );
  const inFiles = pkg.files
    .filter((file) => REQUIREMENTS.test(file) && !/doc|lint|mypy|prod/.test(file))
    .flatMap((file) => pkg.read(file)?.split("\n") ?? []);
  const own = distributionName(pkg);
  const wanted = [...listed, ...ofPoetry, ...inFiles, "pytest"]
    .filter((entry) => typeof entry === "string")
    .map((line) =>
      line
        .replace(/\s+/g, " ")
        .replace(/( #| --hash| ?\\$).*/, "")
        .trim(),
    )
    .filter((line) => {
      const name = FROM_THE_INDEX.exec(line)?.[1];
      return name && normalName(name) !== own && !ARCHIVE.test(line);
    });
  return unique(wanted);
}
