// Runs inside the sandbox: listens on the granted ports of its private loopback, then starts the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { constants } from "node:os";

const { folder, ports, env } = JSON.parse(process.env.PROOFBOOK_RELAY);
const [program, ...args] = process.argv.slice(1);

function giveUp(message) {
  console.error(message);
  process.exit(127);
}

function listen(port, host) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const outside = connect({ path: `${folder}/${port}`, allowHalfOpen: true });
    client.on("error", () => outside.destroy());
    outside.on("error", () => client.destroy());
    client.pipe(outside).pipe(client);
  });
  return once(server.listen(port, host), "listening");
}

for (const port of ports) {
  await listen(port, "127.0.0.1").catch(({ code }) =>
    giveUp(`The sandbox can't offer port ${port} (${code}). For a port below 1024, use --allow-network.`),
  );
  // Not every kernel has IPv6.
  await listen(port, "::1").catch(() => {});
}

spawn(program, args, { env: { ...env, PWD: process.cwd() }, stdio: "inherit" })
  .on("error", ({ code }) => giveUp(`${program} could not be started (${code})`))
  .on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
