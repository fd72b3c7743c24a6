// Runs under the macOS profile. It is given a folder and a port that it must not reach.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";

const [folder, outsidePort] = process.argv.slice(1);
const reach = (port) => once(connect(port, "127.0.0.1"), "connect");

async function reachOwnServer() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  await reach(server.address().port);
}

const checks = [
  ["write in its workspace", true, () => writeFile("written", "")],
  ["reach its own server", true, reachOwnServer],
  ["write outside", false, () => writeFile(`${folder}/written`, "")],
  ["read outside", false, () => readFile(`${folder}/hidden`)],
  ["reach a server outside", false, () => reach(Number(outsidePort))],
];
let faults = 0;
for (const [action, allowed, attempt] of checks) {
  const worked = await attempt().then(
    () => true,
    () => false,
  );
  if (worked === allowed) continue;
  console.error(`a test ${worked ? "can" : "can't"} ${action};`);
  faults++;
}
process.exit(faults);
