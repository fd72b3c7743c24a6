// Audits a copy of the example project. Arguments go to `proofbook audit`.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const given = process.argv.slice(2);
const replays = !given.some((argument) => argument.startsWith("--agent"));
const home = realpathSync(mkdtempSync(join(tmpdir(), "proofbook-demo-")));
const copy = join(home, "tally");
cpSync("example/tally", copy, { recursive: true });

// A replay ends here, so its workspaces go with the copy. A live audit is continued by later commands.
const env = replays ? { ...process.env, PROOFBOOK_CACHE_DIR: join(home, "cache") } : process.env;
// It starts this clone's build, or the program that PROOFBOOK_PROGRAM names.
const launcher = resolve("skills/proofbook/proofbook.mjs");
const proofbook = (args, stdio) => spawnSync(process.execPath, [launcher, ...args], { env, stdio });

console.log(`Auditing a copy of example/tally in ${copy}`);
const options = given.some((argument) => /^--(effort|full-run)/.test(argument)) ? [] : ["--effort", "quick"];
if (replays) {
  console.log("The model's answers are recorded ones, so this spends nothing. The proofs run live.\n");
  options.push("--agent", "recorded", "--recording", resolve("example/recording.json"));
  // The example and the recorded tests are our own code. A live model's tests always get the sandbox.
  const { checks = [] } = JSON.parse(proofbook(["doctor", copy, "--json"], "pipe").stdout);
  if (checks.some(({ name, status }) => name === "sandbox" && status === "problem"))
    options.push("--sandbox", "off");
}
process.exitCode = proofbook(["audit", copy, ...options, ...given], "inherit").status ?? 1;
