import { posix } from "node:path";
import type { Package } from "../package.ts";
import type { Runner } from "../runner.ts";
import { guardJava } from "./guard.ts";
import { SOURCE } from "./reports.ts";

const DECLARES_TESTS =
  /@(\w+\.)*(\w*Test|TestFactory|TestTemplate|RunWith|Theory)\b|\bextends \w*(Test|Spec)\w*/;

/** What Maven and Gradle have in common. */
export const java = {
  sources: SOURCE,
  deadlineSeconds: 300,
  guard: guardJava,
  holdsTests(file, pkg) {
    const text = SOURCE.test(file) && !/(^|\/)src\/\w+\/resources\//.test(file) ? (pkg.read(file) ?? "") : "";
    // An abstract class's tests run under the names of its subclasses, so it takes the whole suite.
    const isAbstract = text.includes(`abstract class ${posix.basename(file).replace(SOURCE, "")}`);
    return DECLARES_TESTS.test(text) && !isAbstract;
  },
} satisfies Partial<Runner>;

/** Builds are too short for the optimising compiler to pay. Without it javac needs a deeper stack. */
export const QUICK_START = "-XX:TieredStopAtLevel=1 -Xss16m";

interface Wrapped {
  tool: string;
  wrapper: string;
  properties: string;
  /** Where the wrapper unpacks what it downloads, as a shell word. */
  downloads: string;
}

/** Starts the project's wrapper if it has downloaded its version of the tool, or else the installed tool. */
export function launcher(pkg: Package, { tool, wrapper, properties, downloads }: Wrapped): string {
  const version = pkg.read(properties)?.match(/^distributionUrl=.*\/([\w.-]+?)(-bin)?\.zip/m)?.[1];
  if (!version || !pkg.has(wrapper)) return `exec ${tool} "$@"`;
  // A download that failed leaves the two outer folders behind.
  const unpacked = ["", "-bin"].map((kind) => `${downloads}/${version}${kind}/*`);
  const programs = unpacked.flatMap((folder) => [`${folder}/bin/${tool}`, `${folder}/*/bin/${tool}`]);
  return `for found in ${programs.join(" ")}; do [ -f "$found" ] && exec "$(sed -n '1s/.*bash.*/bash/p' ${wrapper} | grep . || echo sh)" ./${wrapper} "$@"; done; exec ${tool} "$@"`;
}
