// The thread that `convert.ts` starts. It answers each document with its text.
import { parentPort } from "node:worker_threads";
import { decodeText } from "../../records/text.ts";
import type { Skip } from "../../workspace/files.ts";

// The converters are large, and most projects need one at most.
const CONVERTERS = {
  pdf: async (bytes) => (await import("./pdf.ts")).pdfText(bytes),
  docx: async (bytes) => (await import("./docx.ts")).docxText(bytes),
  html: async (bytes) => (await import("./html.ts")).htmlText(decodeText(bytes)),
} satisfies Record<string, (bytes: Buffer) => Promise<string | Skip>>;

export type Format = keyof typeof CONVERTERS;

export interface Conversion {
  format: Format;
  bytes: Uint8Array;
}

parentPort?.on("message", async ({ format, bytes }: Conversion) => {
  const damaged = { skipped: "damaged, or not what its name says; export it again" };
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  parentPort?.postMessage(await CONVERTERS[format](buffer).catch(() => damaged));
});
