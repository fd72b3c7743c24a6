import { z } from "zod";
import type { Checked, Claims, OrderSpec } from "../../engine/order.ts";
import type { Candidate, Source } from "../../records/bug.ts";
import type { Search } from "../../records/dossier.ts";
import type { Study } from "../study.ts";
import { briefing, type Material } from "./briefing.ts";
import { Reported, Text } from "./checker.ts";
import reporting from "./reporting.md?raw";

const Notes = Text.describe("In a few sentences: what you examined and ran, and what you could not check");

export const searchAnswer = <T extends z.ZodRawShape>(extras: T) =>
  z.object({ notes: Notes, candidates: z.array(Reported.extend(extras)).max(200) });

interface Answer {
  notes: string;
  candidates: Reported[];
}

/** An order that reports candidates. `R` is what else its answer holds. */
interface SearchSpec<A extends Answer, R>
  extends Pick<OrderSpec<A, R>, "key" | "title" | "schema">,
    Partial<Pick<OrderSpec<A, R>, "role" | "access" | "examine" | "claiming">>,
    Pick<Search, "place" | "round"> {
  source: Source;
  material(): Material;
  task: string;
  checkRest?(answer: A, context: { claims: Claims; reused: boolean }): Checked<R>;
}

/** Issues such an order. One that fails is a search with a `failure`, never one that found nothing. */
export async function search<A extends Answer, R = undefined>(
  study: Study,
  { source, place, round, material, task, checkRest, ...spec }: SearchSpec<A, R>,
): Promise<{ search: Search; rest?: R }> {
  const result = await study.engine.order<A, { notes: string; candidates: Candidate[]; rest?: R }>({
    role: "explore",
    access: "probe",
    ...spec,
    prompt: () => briefing(material(), task, reporting),
    check(answer, context) {
      const { candidates, dropped } = study.checker.candidates(answer.candidates, source, context.reused);
      const rest = checkRest?.(answer, context);
      if (rest && "refused" in rest) return rest;
      // An answer with nothing true in it must not pass for clean code.
      if (candidates.length === 0 && dropped.length > 0) return { refused: dropped };
      const notes = study.library.withoutPrivate(answer.notes);
      return {
        value: { notes, candidates, rest: rest?.value },
        dropped: [...dropped, ...(rest?.dropped ?? [])],
      };
    },
  });
  if ("failure" in result)
    return {
      search: { source, place, round, notes: "", candidates: [], dropped: [], failure: result.failure },
    };
  const { notes, candidates, rest } = result.value;
  return { search: { source, place, round, notes, candidates, dropped: result.dropped }, rest };
}
