// Small PDF and DOCX files, and a run's library opened through the real engine.
import JSZip from "jszip";
import { chooseRun } from "../../src/app/audit/choose-run.ts";
import { pinOutsideFiles } from "../../src/app/audit/outside-files.ts";
import { AuditSession } from "../../src/app/audit/session.ts";
import { openContext } from "../../src/app/context.ts";
import { openLibrary } from "../../src/audit/intent/library.ts";
import { surveySnapshot } from "../../src/audit/survey.ts";
import { sandbox } from "./needs.ts";

/** Each page is its lines. One that starts with `#` is set in larger type, and an empty one leaves a gap. */
export function pdfOf(pages: string[][], { password = false } = {}) {
  const drawn = (line, at) =>
    `BT /F ${line.startsWith("#") ? 16 : 10} Tf 50 ${750 - 13 * at} Td (${line.replace(/^#/, "")}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((lines, at) => {
      const stream = lines.map(drawn).join("\n");
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * at} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const hash = `<${"ab".repeat(32)}>`;
  const lock = password ? `/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hash}/U${hash}>>` : "";
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R${lock}>>\n%%EOF\n`);
}

/** A paragraph that starts with `#` is a heading. */
export function docxOf(paragraphs: string[]) {
  const paragraph = (text) =>
    `<w:p>${text.startsWith("#") ? '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' : ""}<w:r><w:t>${text.replace(/^#/, "")}</w:t></w:r></w:p>`;
  const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${paragraphs.map(paragraph).join("")}</w:body></w:document>`;
  return new JSZip()
    .file("word/document.xml", xml)
    .generateAsync({ type: "nodebuffer", compression: "DEFLATE", compressionOptions: { level: 1 } });
}

export async function startRun(dir, request = {}) {
  const overrides = { agent: "manual", sandbox };
  const context = await openContext(dir, overrides);
  const [tree, outside] = [await context.snapshots.take(), await pinOutsideFiles(context)];
  return chooseRun(context, tree, outside, { overrides, ...request });
}

/** As a new process would replay it. `steps` are those that had to run. */
export async function libraryOf({ context, run }) {
  const steps = [];
  const { result, open } = await new AuditSession(context, run, {}).passOf(
    async (audit) => openLibrary(audit, await surveySnapshot(audit)),
    { runsTests: false, onProgress: ({ type, title }) => type === "started" && steps.push(title) },
  );
  return { library: result, open, steps };
}

/** A quotation of words that stand on one line, or begin on it. */
export function quoting(library, path, quote) {
  const line =
    library
      .read(path)
      .split("\n")
      .findIndex((text) => text.includes(quote.split("\n")[0])) + 1;
  return { path, line, quote };
}
