import type { Quotation } from "../../records/bug.ts";
import { cached } from "../../records/collections.ts";
import { sha256 } from "../../records/hash.ts";
import { rangeOf } from "../../records/quotes.ts";
import type { Citation } from "../../records/requirement.ts";
import { type Document, Edition, type Role, type Survey } from "../../records/survey.ts";
import { docComments } from "../../survey/documents/doc-comments.ts";
import { type Landmarks, landmarksOf, placeOf } from "../../survey/documents/sections.ts";
import { commentChecksum, excerptAt } from "./citations.ts";

export interface Authority {
  tier: number;
  /** For tiers 1 and 2. */
  citation?: Citation;
  /** The words must reach no file that is committed. */
  private?: true;
}

const [OWN_WORD, CODE, INFERRED] = [1, 3, 5];
const PRODUCT: Role[] = ["code", "skill-tool"];

/** Makes the function that says whose word a quotation is. Words that are not at their place have no authority. */
export function authorityJudge(
  { files }: Survey,
  documents: Document[],
  read: (path: string) => string | undefined,
): (quotation: Quotation) => Authority {
  const byPath = new Map(documents.map((document) => [document.path, document]));
  const product = new Set(files.filter(({ role }) => PRODUCT.includes(role)).map(({ path }) => path));
  const landmarks = new Map<string, Landmarks>();

  return (quotation) => {
    const { path, line } = quotation;
    const document = byPath.get(path);
    if (document?.private) return { tier: document.tier, private: true };
    const text = read(path) ?? "";
    const range = rangeOf(text, quotation);
    if (!range) return { tier: INFERRED };

    if (!document) {
      const comments = product.has(path) ? docComments(path, text) : [];
      const comment = comments.find(({ start, end }) => start <= range.start && range.end <= end);
      if (!comment) return { tier: CODE };
      const citation = {
        document: path,
        document_sha256: sha256(text),
        comment_sha256: commentChecksum(text, comment),
        ...excerptAt(text, range, comment.end),
      };
      return { tier: OWN_WORD, citation };
    }
    if (document.tier > 2) return { tier: document.tier };
    const citation = {
      document: path,
      document_sha256: document.sha256,
      ...excerptAt(text, range),
      ...placeOf(
        cached(landmarks, path, () => landmarksOf(path, text)),
        line,
      ),
      ...Edition.parse(document),
    };
    return { tier: document.tier, citation };
  };
}
