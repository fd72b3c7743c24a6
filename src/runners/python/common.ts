import { join } from "node:path";
import type { Command } from "../../workspace/sandbox/confined.ts";
import type { Package } from "../package.ts";
import type { Invocation, RunContext, Runner } from "../runner.ts";
import { lacksDependency } from "./dependencies.ts";
import { holdsTests, overlookedNames } from "./detection.ts";
import { interpreter } from "./environment.ts";
import { mixedFiles } from "./mixed-files.ts";
import { distributionName, MANIFESTS, siblingsUsed, sourceFolders } from "./project.ts";
import { readReport } from "./report.ts";
import djangoScript from "./scripts/proofbook_django.py?raw";
import importsScript from "./scripts/proofbook_imports.py?raw";
import mainScript from "./scripts/proofbook_main.py?raw";
import probeScript from "./scripts/proofbook_probe.py?raw";
import pytestScript from "./scripts/proofbook_pytest.py?raw";
import reportScript from "./scripts/proofbook_report.py?raw";
import unittestScript from "./scripts/proofbook_unittest.py?raw";
import siteScript from "./scripts/sitecustomize.py?raw";

type Name = "pytest" | "unittest" | "django";

/** What every Python runner has in common. `wholeSuite` lists the files for one that can't find its own. */
export function pythonRunner(
  name: Name,
  wholeSuite?: (pkg: Package) => string[],
): Omit<Runner, "detect" | "advice" | "install" | "guard"> {
  return {
    name,
    manifests: MANIFESTS,
    sources: /\.py$/,
    holdsTests,
    sharesOneProcess: true,
    lacksDependency,
    mixedFiles,
    dependsOn: (pkg) => siblingsUsed(pkg).map(({ dir }) => dir),
    scripts: {
      "proofbook_django.py": djangoScript,
      "proofbook_imports.py": importsScript,
      "proofbook_main.py": mainScript,
      "proofbook_probe.py": probeScript,
      "proofbook_pytest.py": pytestScript,
      "proofbook_report.py": reportScript,
      "proofbook_unittest.py": unittestScript,
      "sitecustomize.py": siteScript,
    },
    probe: (context) => [launch(context, [name, "probe"])],
    plan(context, selected): Invocation[] {
      const files = (selected ?? wholeSuite?.(context.pkg))?.filter((file) => context.pkg.has(file));
      if (files?.length === 0) return [];
      const paths = (files ?? []).map((file) => (/^[-@]/.test(file) ? `./${file}` : file));
      return [
        {
          ...launch(context, [name, "run", ...paths]),
          read: (output, reports) =>
            readReport(reports.read("report.jsonl"), output, selected ?? ["(suite)"]),
        },
      ];
    },
  };
}

function launch(context: RunContext, args: string[]): Command {
  const { pkg, root, origin, scratch, cache } = context;
  const { python, env } = interpreter(context);
  const projects = new Set([pkg]);
  for (const project of projects) for (const sibling of siblingsUsed(project)) projects.add(sibling);
  const settings = {
    root,
    origin,
    sources: [...projects].flatMap(sourceFolders).map((folder) => join(root, folder)),
    distributions: [...projects].flatMap((project) => distributionName(project) ?? []),
    bytecode: join(cache, "bytecode"),
    overlookedNames: overlookedNames(pkg),
  };
  return {
    argv: [python, join(scratch, "proofbook_main.py"), ...args],
    env: { ...env, PROOFBOOK_PYTHON: JSON.stringify(settings) },
  };
}
