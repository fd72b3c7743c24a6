import { dirname, resolve } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import type { Job, Tool } from "../../agents/agent.ts";
import { type Desk, promptWithTools, schemaBlock } from "../../engine/desk.ts";
import { type Order, type Submitted, WORK } from "../../engine/order.ts";
import { fill, sectionOf } from "../../engine/template.ts";
import withTools from "../../engine/with-tools.md?raw";
import { badInput, describeIssues, KnownFailure } from "../../records/failure.ts";
import { blocks } from "../../records/markdown.ts";
import { Symptom } from "../../records/receipt.ts";
import { clip, decodeText } from "../../records/text.ts";
import { isInside, readInside, realPath, statsOf, writeAtomically } from "../../workspace/files.ts";
import { claimFor, execAt } from "../orders.ts";
import type { Session } from "../session.ts";
import descriptions from "./tools.md?raw";
import uniformTools from "./uniform-tools.md?raw";

const LINES_AT_ONCE = 1000;
const CHARACTERS_AT_ONCE = 60_000;

type Submit = (text: string) => Promise<Submitted>;

const READING = ["read", "search", "answer"];
const PROBING = [...READING, "write", "edit", "run"];
const ALLOWED: Record<Order["spec"]["access"], string[]> = {
  read: READING,
  probe: PROBING,
  write: [...PROBING, "claim"],
  change: [...PROBING, "check"],
};

/** All that a driven model can do, confined to its order's workspace. A reading order can change and run nothing. */
export const toolsFor = (session: Session, order: Order, desk: Desk, submit: Submit): Tool[] =>
  everyTool(session, order, desk, submit).filter(({ name }) => ALLOWED[order.spec.access].includes(name));

/** The prompt and tools of an order, with all that sets its tools apart moved to the end of the prompt. */
export function inUniform(
  session: Session,
  order: Order,
  desk: Desk,
  submit: Submit,
): Pick<Job, "prompt" | "tools"> {
  const allowed = ALLOWED[order.spec.access];
  const names = allowed.join(", ");
  const tools = everyTool(session, order, desk, submit).map((tool): Tool => {
    if (!allowed.includes(tool.name))
      return { ...tool, run: async () => `Error: this order may use only ${names}.` };
    return tool.name === "answer" ? withOpenInput(tool) : tool;
  });
  return {
    prompt: promptWithTools(
      order,
      blocks(withTools, fill(uniformTools, { names, schema: schemaBlock(order) })),
    ),
    tools,
  };
}

/** An answer of the wrong shape uses up no attempt, just as where the tool declares the schema. */
const withOpenInput = (tool: Tool): Tool<{ answer: object }> => ({
  ...tool,
  input: z.object({ answer: z.looseObject({}) }),
  async run({ answer }) {
    const { data, error } = tool.input.safeParse(answer);
    return error ? clip(`Invalid input. ${describeIssues(error).join("; ")}`, 2000) : tool.run(data);
  },
});

function everyTool(session: Session, order: Order, desk: Desk, submit: Submit): Tool[] {
  // One at a time, so that no running command can swap a link in under a write.
  const inTurn = pLimit(1);
  const tool = <Input>(
    name: string,
    input: z.ZodType<Input>,
    run: (input: Input) => Promise<string> | string,
  ): Tool => ({
    name,
    description: sectionOf(descriptions, name),
    input,
    run: (given) =>
      inTurn(async () => (order.result() ? "This order is closed. Stop now." : run(given as Input))).catch(
        (error) => {
          if (error instanceof KnownFailure || "syscall" in error)
            return `Error: ${error.message.replaceAll(`${desk.projectDir}/`, "")}`;
          throw error;
        },
      ),
  });
  const command = async (argv: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await execAt(session, desk, argv);
    return (
      `${stdout}${stderr}${exitCode === 0 ? "" : `\n(exit code ${exitCode ?? "none"})`}` || "(no output)"
    );
  };
  const path = z.string();

  const reading = [
    tool("read", z.object({ path, fromLine: z.int().min(1).optional() }), (input) => readLines(desk, input)),
    tool(
      "search",
      z.object({ pattern: z.string(), within: z.string().optional().describe("A folder, file or glob") }),
      async ({ pattern, within }) => {
        const found = await command([
          "git",
          "--no-pager",
          "grep",
          "--untracked",
          "-I",
          pattern ? "-nE" : "-l",
          "-e",
          pattern,
          "--",
          within || ".",
        ]);
        return found.trim() === "(exit code 1)" ? "Nothing matches." : found;
      },
    ),
  ];
  const probing = [
    tool("write", z.object({ path, content: z.string() }), (input) => {
      writeAtomically(placeIn(desk, input.path), input.content);
      return "Written.";
    }),
    tool("edit", z.object({ path, from: z.string().min(1), to: z.string() }), (input) => edit(desk, input)),
    tool("run", z.object({ command: z.string() }), (input) => command(["sh", "-c", input.command])),
  ];
  const claiming = tool(
    "claim",
    z.object({ candidate: z.string(), symptom: Symptom.optional(), discard: z.boolean().optional() }),
    async ({ candidate, symptom = "failure", discard }) => {
      const { holds, report } = await claimFor(session, order, candidate, { symptom, discard });
      return holds ? report : `${candidate} is refused. ${report}`;
    },
  );
  const checking = tool("check", z.object({}), async () => {
    const { holds, report } = await claimFor(session, order, WORK, { symptom: "failure" });
    return holds ? report : `The work is refused. ${report}`;
  });
  const answering = tool("answer", order.spec.schema, async (answer) => {
    const submitted = await submit(JSON.stringify(answer));
    if (submitted.accepted) return "Accepted. Stop now.";
    return `Refused. ${submitted.reasons.join("\n")}\n${submitted.triesLeft ? "Correct it and answer again." : "No attempt is left. Stop now."}`;
  });
  return [...reading, ...probing, claiming, checking, answering];
}

function placeIn({ workspace, projectDir }: Desk, path: string): string {
  const target = resolve(projectDir, path.replaceAll("\0", ""));
  let existing = target;
  while (!statsOf(existing)) existing = dirname(existing);
  if (statsOf(target)?.isDirectory()) throw badInput(`${path} is a folder. Use search to list its files.`);
  if (!isInside(workspace.folder, realPath(existing) ?? "/"))
    throw badInput(`${path} is outside the workspace.`);
  return target;
}

function bytesOf(desk: Desk, path: string): Buffer {
  const bytes = readInside(desk.workspace.folder, placeIn(desk, path));
  if (!bytes)
    throw badInput(
      `There is no file ${path}. Use search to list the files, and run to read an installed package.`,
    );
  return bytes;
}

function readLines(desk: Desk, { path, fromLine = 1 }: { path: string; fromLine?: number }): string {
  const lines = decodeText(bytesOf(desk, path)).split("\n");
  const shown = lines
    .slice(fromLine - 1, fromLine - 1 + LINES_AT_ONCE)
    .map((line, at) => `${fromLine + at}|${line}`);
  if (shown.length === 0) return `The file has only ${lines.length} lines.`;
  const rest = lines.length - (fromLine - 1) - shown.length;
  return `${clip(shown.join("\n"), CHARACTERS_AT_ONCE)}${rest > 0 ? `\n(${rest} more lines)` : ""}`;
}

/** Works on bytes, so that the rest of the file keeps its encoding, and the new text takes its line endings. */
function edit(desk: Desk, { path, from, to }: { path: string; from: string; to: string }): string {
  const bytes = bytesOf(desk, path);
  const inCrlf = (text: string): string => text.replace(/\r?\n/g, "\r\n");
  const usesCrlf = bytes.includes("\r\n") && bytes.includes(inCrlf(from));
  const [old, replacement] = [
    Buffer.from(usesCrlf ? inCrlf(from) : from),
    Buffer.from(usesCrlf ? inCrlf(to) : to),
  ];
  const at = bytes.indexOf(old);
  if (at < 0) return `Error: ${path} does not contain that text.`;
  if (bytes.lastIndexOf(old) !== at)
    return `Error: ${path} has that text more than once. Include more of it.`;
  writeAtomically(
    placeIn(desk, path),
    Buffer.concat([bytes.subarray(0, at), replacement, bytes.subarray(at + old.length)]),
  );
  return "Edited.";
}
