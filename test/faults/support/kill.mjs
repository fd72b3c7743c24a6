// Preloaded into the program. It lists its writes in WRITES_LOG, and dies as by `kill -9` in write KILL_AT_WRITE.
import processes from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { existsSync, writeFileSync } = fs;
const { WRITES_LOG, KILL_AT_WRITE } = process.env;
const writes = [];
let isInWrite = false;

/** `targetOf` names what a call changes, if it counts. `tear` does as much of it as a kill might let through. */
function watch(module, name, targetOf, tear) {
  const original = module[name];
  module[name] = (...args) => {
    const target = !isInWrite && targetOf(...args);
    if (!target) return original(...args);
    isInWrite = true;
    try {
      if (writes.push(`${name} ${target}`) === Number(KILL_AT_WRITE)) {
        tear?.(...args);
        process.kill(process.pid, "SIGKILL");
      }
      return original(...args);
    } finally {
      isInWrite = false;
    }
  };
}

// A draft counts once, when it is about to be put in place. A pooled workspace is reset before each use.
// Compiled code is written by whichever run comes first, so it would shift the count.
const counted = (path) =>
  !/\/pool\/|\/proofbook\/code\b|\/drafts\b|\.draft\.\d+$|\/index-[\w-]+$/.test(path) && path;
const ifPresent = (path) => existsSync(path) && counted(path);
const half = (content) => content.slice(0, content.length >> 1);

watch(fs, "linkSync", (_, to) => counted(to));
watch(fs, "renameSync", (_, to) => counted(to));
watch(fs, "writeFileSync", counted, (path, content) => writeFileSync(path, half(content)));
watch(
  fs,
  "copyFileSync",
  (_, to) => counted(to),
  (from, to) => writeFileSync(to, half(fs.readFileSync(from))),
);
watch(fs, "cpSync", (_, to) => counted(to));
watch(fs, "mkdirSync", (path) => !existsSync(path) && !/\/\.(store|qrspi|git)\//.test(path) && counted(path));
watch(fs, "rmSync", ifPresent, (path) => {
  const [first] = fs.lstatSync(path).isDirectory() ? fs.readdirSync(path) : [];
  if (first) fs.rmSync(`${path}/${first}`, { recursive: true });
});
for (const name of ["rmdirSync", "chmodSync"]) watch(fs, name, ifPresent);
// What git writes outside our snapshots: the user's objects and branches.
watch(processes, "spawn", (program, args, { env }) => {
  const verb = args.find((arg) => /^(update-ref|fast-import|commit-tree|write-tree|hash-object)$/.test(arg));
  return program === "git" && !env.GIT_DIR && verb;
});
syncBuiltinESMExports();

process.on("exit", () => {
  // The last point: all is done, but whoever gave the command never hears so.
  if (writes.push("exit") === Number(KILL_AT_WRITE)) process.kill(process.pid, "SIGKILL");
  if (WRITES_LOG) writeFileSync(WRITES_LOG, JSON.stringify(writes));
});
