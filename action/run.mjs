// Runs a mode's commands, writes the summary, and exits as the worst of them did.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { annotate, env, setOutputs } from "./workflow.mjs";

const PROGRAM = fileURLToPath(new URL("../dist/proofbook.js", import.meta.url));
const OUTCOMES = ["passed", "failed", "bad input", "incomplete"];
const SHOWN_LIMIT = 2000;

const scratch = mkdtempSync(join(env.RUNNER_TEMP, "proofbook-"));
const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
const grants = linesOf(env.INPUT_GRANTS);

function proofbook(command, ...args) {
  const argv = [PROGRAM, command, resolve(env.INPUT_PATH), `--output=${env.INPUT_OUTPUT}`, "--json", ...args];
  const { status, stdout } = spawnSync(process.execPath, argv, {
    // CI keeps a security bug's title out of the log. With no settings file, only the workflow can grant anything.
    env: { ...env, CI: "true", XDG_CONFIG_HOME: scratch },
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: 2 ** 28,
  });
  if (stdout.length === 0)
    return { code: 3, data: { error: `proofbook ${command} ended without a result.` } };
  return { code: status ?? 3, data: JSON.parse(stdout) };
}

/** Its text may be the repository's. Nothing can end an indented block. */
function part(title, code, text) {
  const shown = text.slice(0, SHOWN_LIMIT).replace(/^/gm, "    ");
  return { code, markdown: `**${title}: ${OUTCOMES[code] ?? "failed"}**\n\n${shown}\n` };
}

function rerunProofs() {
  const record = join(env.INPUT_PATH, env.INPUT_OUTPUT, "audit.json");
  if (!existsSync(record)) return [];
  const { code, data } = proofbook("gate", "--rerun", ...grants);
  // The gate calls the audit of a change, or one with no model, unfinished. Its proofs can hold all the same.
  const holds =
    data.verdict === "unfinished" &&
    data.checks.every(({ status, limit }) => status !== "unfinished" || limit);
  const problems = data.checks?.filter(({ status }) => status !== "pass").map(({ message }) => message);
  const text = data.error ?? [`Proofs run again: ${data.reruns.length}.`, ...problems].join("\n");
  return [part("The committed results", holds ? 0 : code, text)];
}

function proveRange() {
  const { code, data } = proofbook("prove", `--range=${env.BASE}..HEAD`, ...grants);
  return [
    part("The change's tests", code, data.error ?? `${data.verdict ?? "nothing to prove"}: ${data.reason}`),
  ];
}

function audit(title, args) {
  const threshold = env.INPUT_FAIL_ON === "none" ? [] : [`--fail-on=${env.INPUT_FAIL_ON}`];
  // A cached run may be unfinished, and of an earlier push.
  const { code, data } = proofbook(
    "audit",
    `--since=${env.BASE}`,
    "--restart",
    ...threshold,
    ...grants,
    ...args,
  );
  const said = [data.paused?.message, data.failOn?.message, data.state !== "done" && data.next].filter(
    Boolean,
  );
  const parts = [part(title, code, data.error ?? (said.join("\n") || "Complete."))];
  // Unless this audit reached its end, the folder holds another's results.
  if (!data.bugs) return parts;
  const report = (format, ...more) => proofbook("report", `--format=${format}`, ...more);
  const reports = [report("markdown")];
  // Uploading an audit that read too little would close alerts that still hold.
  if (data.state === "done" && data.withModel)
    reports.push(report("sarif", `--out=${join(scratch, "proofbook.sarif")}`));
  const failed = reports.find((result) => result.code !== 0);
  if (failed) return [...parts, part("The report", failed.code, failed.data.error)];
  if (reports[1]) setOutputs({ sarif: reports[1].data.path });
  return [{ code: 0, markdown: reports[0].data.text }, ...parts];
}

function check() {
  // The audit writes over the committed results, so it goes last.
  const proofs = [...rerunProofs(), ...proveRange()];
  return [...audit("Documented examples", ["--agent=none"]), ...proofs];
}

const model = env.INPUT_MODEL ? [`--model=${env.INPUT_MODEL}`] : [];

// The runner would obey a line of the repository's text that starts with "::".
const resume = randomUUID();
console.log(`::stop-commands::${resume}`);
const parts =
  env.MODE === "check" ? check() : audit("The audit", ["--agent=api", ...model, ...linesOf(env.INPUT_ARGS)]);
const code = parts.some((done) => done.code === 1) ? 1 : (parts.find((done) => done.code !== 0)?.code ?? 0);
// The report's own heading speaks only of the audit, so it goes below this one.
const body = parts.map(({ markdown }) => markdown.replace(/^## proofbook: /, "### Bugs: ")).join("\n");
const text = `## proofbook ${env.MODE}: ${OUTCOMES[code] ?? "failed"}\n\n${body}`;
console.log(`${text}\n::${resume}::`);

const summary = join(scratch, "summary.md");
writeFileSync(summary, text);
appendFileSync(env.GITHUB_STEP_SUMMARY, text);
setOutputs({ summary, "exit-code": code });
if (code !== 0)
  annotate("error", `proofbook ${env.MODE}: ${OUTCOMES[code] ?? "failed"}. See the job's summary.`);
process.exitCode = code;
