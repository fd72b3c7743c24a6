import { z } from "zod";
import { Pattern } from "../../records/bug.ts";
import type { Search } from "../../records/dossier.ts";
import { bullets, code } from "../../records/markdown.ts";
import type { Unit } from "../../records/survey.ts";
import { listSome } from "../../records/text.ts";
import { nameOf, type Study } from "../study.ts";
import { codeInputs, knownIn, showCode } from "./briefing.ts";
import { Extras, Text } from "./checker.ts";
import task from "./explore.md?raw";
import { search, searchAnswer } from "./search.ts";

const ExploreAnswer = searchAnswer({ pattern: Extras.shape.pattern }).extend({
  risks: z.array(Text).max(20).default([]).describe("The few ways in which this unit could most hurt a user"),
  patterns: z
    .array(Pattern)
    .max(7)
    .default([])
    .describe("Those that this code gave you something to check for"),
});

/** Has one unit read to exhaustion, with probes. Most bugs are found here. */
export async function explore(study: Study, unit: Unit): Promise<Search> {
  const passages = study.library.passagesAbout([...unit.files, ...unit.symbols]);
  const { search: found, rest } = await search(study, {
    key: { kind: "explore", version: 1, path: unit.id, inputs: [codeInputs(study, unit), passages.inputs] },
    title: `Read ${nameOf(unit)}`,
    source: "explore",
    place: unit.id,
    schema: ExploreAnswer,
    material: () => ({
      documents: passages.shown,
      code: showCode(study, unit),
      known: knownIn(study, unit, []),
      leads: study.leads.about(unit.spans),
      more: { "Around it": neighboursOf(unit) },
    }),
    task,
    checkRest: ({ risks, patterns }) => ({ value: { risks, patterns }, dropped: [] }),
  });
  return { ...found, ...rest };
}

function neighboursOf({ imports, importers, tests }: Unit): string {
  const line = (label: string, paths: string[]): string | false =>
    paths.length > 0 && `${label}: ${listSome(paths.map(code), 12)}`;
  return bullets([
    line("It imports", imports),
    line("It is imported by", importers),
    line("Its tests", tests),
  ]);
}
