import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { unique } from "../records/collections.ts";
import type { Grants } from "../records/grants.ts";
import { ProjectSettings, UserSettings } from "../records/settings.ts";
import type { Survey } from "../records/survey.ts";
import { readJson, readTextInside, toJson, writeAtomically } from "../workspace/files.ts";
import type { Context } from "./context.ts";
import { addUp, PROJECT_SETTINGS_FILE, userSettingsFile } from "./settings.ts";
import { surveyProject } from "./survey.ts";

export interface Proposal {
  runners: Survey["runners"];
  units: number;
  skipped: Survey["skipped"];
  /** Folders of code that is seldom worth an audit's tokens. */
  exclude: string[];
  /** Each rests on a file of the repository, so only a person at a terminal can accept one. */
  grants: { grant: Partial<Grants>; flag: string; because: string }[];
}

const SELDOM_WORTH_IT = /^(.*\/)?(scripts|tools|tooling|hack|stories|locales|i18n|mocks)(?=\/)/;
const COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const SERVICE_IMAGES =
  /postgres|postgis|mysql|mariadb|redis|valkey|mongo|rabbitmq|elasticsearch|minio|memcached/;
const Compose = z.object({
  services: z.record(
    z.string(),
    z.object({ image: z.string().catch(""), ports: z.array(z.unknown()).catch([]) }),
  ),
});

export async function propose(context: Context): Promise<Proposal> {
  const { dir } = context.project;
  const { runners, units, skipped, files } = await surveyProject(context);
  const tools = new Set(files.filter(({ role }) => role === "skill-tool").map(({ path }) => path));
  const code = unique(units.flatMap((unit) => unit.files)).filter((path) => !tools.has(path));
  const aside = code.flatMap((path) => path.match(SELDOM_WORTH_IT)?.[0] ?? []);
  const envFiles = [".env.test", ".env.testing"].filter((name) => existsSync(join(dir, name)));
  return {
    runners,
    units: units.length,
    skipped,
    exclude: aside.length < code.length ? unique(aside).map((folder) => `./${folder}`) : [],
    grants: [
      ...envFiles.map((name) => ({
        grant: { envFiles: [name] },
        flag: `--allow-env-file ${name}`,
        because: "it looks like the tests' settings",
      })),
      ...COMPOSE_FILES.flatMap((name) => servicePorts(dir, name)),
    ],
  };
}

function servicePorts(dir: string, file: string): Proposal["grants"] {
  let compose: z.infer<typeof Compose>;
  try {
    compose = Compose.parse(parseYaml(readTextInside(dir, file) ?? "", { logLevel: "error" }));
  } catch {
    return [];
  }
  return Object.values(compose.services).flatMap(({ image, ports }) =>
    ports.flatMap((mapping) => {
      const port = Number(String(mapping).match(/(\d{4,5})\}?:\d+(\/tcp)?$/)?.[1]);
      const service = image.match(SERVICE_IMAGES)?.[0];
      return service && port < 65_536
        ? [
            {
              grant: { ports: [port] },
              flag: `--allow-port ${port}`,
              because: `${file} runs ${service} there`,
            },
          ]
        : [];
    }),
  );
}

/** Adds to the two settings files, keeping what they hold. Returns those that changed. */
export function saveSettings(
  { project }: Context,
  accepted: { project: ProjectSettings; grants: Partial<Grants>[] },
): string[] {
  const changed: string[] = [];
  const update = <T extends object>(path: string, schema: z.ZodType<T>, edit: (settings: T) => T): void => {
    const before = existsSync(path) ? readJson(path, schema, "Correct it and try again.") : schema.parse({});
    const after = toJson(edit(before));
    if (after === toJson(before)) return;
    writeAtomically(path, after);
    changed.push(path);
  };
  update(join(project.dir, PROJECT_SETTINGS_FILE), ProjectSettings, (settings) => {
    const joined = (key: "include" | "exclude"): string[] | undefined => {
      const globs = unique([...(settings[key] ?? []), ...(accepted.project[key] ?? [])]);
      return globs.length ? globs : settings[key];
    };
    return {
      ...settings,
      testCommand: accepted.project.testCommand ?? settings.testCommand,
      include: joined("include"),
      exclude: joined("exclude"),
    };
  });
  if (toJson(addUp(accepted.grants)) === toJson(addUp([]))) return changed;
  update(userSettingsFile(), UserSettings, (settings) => {
    const own = settings.projects?.[project.dir];
    return {
      ...settings,
      projects: {
        ...settings.projects,
        [project.dir]: { ...own, grants: addUp([own?.grants, ...accepted.grants]) },
      },
    };
  });
  return changed;
}
