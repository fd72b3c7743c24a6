import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type LivePage, messageOf } from "../app/live/ui.ts";
import { badInput, knownFailureOf } from "../records/failure.ts";
import { sha256 } from "../records/hash.ts";
import { ACTIONS, json, PAGES, type Reply } from "./routes.ts";

const LOOPBACK = "127.0.0.1";
const LARGEST_BODY = 2 ** 20;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

/** The token is the first part of every path, and no cookie: a cookie would go to every port of this machine. */
export async function serve(page: LivePage, port = 0): Promise<{ url: string; server: Server }> {
  const token = randomBytes(18).toString("base64url");
  const server = createServer(async (request, response) => {
    const {
      status = 200,
      type,
      body,
    } = await answer(page, token, request).catch((error) =>
      refusal(knownFailureOf(error) ? 400 : 500, messageOf(error)),
    );
    response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(port, LOOPBACK), "listening").catch(({ code }) => {
    throw badInput(`Port ${port} can't be used (${code}). Choose another, or leave out --port.`);
  });
  return { url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${token}/`, server };
}

const refusal = (status: number, error: string): Reply => ({ ...json({ error }), status });

async function answer(page: LivePage, token: string, request: IncomingMessage): Promise<Reply> {
  const { host = "", origin } = request.headers;
  // Another name that resolves to this machine would be another site's. Any port will do, for the sake of tunnels.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host))
    return refusal(403, "This page answers only as 127.0.0.1.");
  const isAction = request.method !== "GET";
  if ((isAction || origin !== undefined) && origin !== `http://${host}`)
    return refusal(403, "This page takes no request from another site.");
  const [, given = "", name] = (request.url ?? "").replace(/\?.*/, "").split("/");
  if (sha256(given) !== sha256(token) || name === undefined)
    return refusal(403, "Open the whole address that `proofbook ui` printed. It is new with every start.");

  if (!isAction) return PAGES.get(name)?.(page) ?? refusal(404, "There is no such page.");
  const action = request.method === "POST" && ACTIONS.get(name);
  if (!action) return refusal(404, "There is no such action.");
  if (!(Number(request.headers["content-length"]) <= LARGEST_BODY))
    return refusal(413, "A request must state its length, of 1 MB at most.");
  return action(page, await text(request));
}
