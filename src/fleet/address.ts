import { isAbsolute } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { fileURLToPath } from "node:url";
import { z } from "zod";

/** What stood before the `@` of an HTTP address. It is kept apart, so that the address can be shown anywhere. */
export const Login = z.object({ user: z.string(), password: z.string() });
export type Login = z.infer<typeof Login>;

export interface Address {
  /** Without a login. A local repository's is its absolute path. */
  url: string;
  login?: Login;
}

export const PROTOCOLS = ["https", "http", "ssh", "git"];

const LENGTH_LIMIT = 2000;
// No part may start with a dash, which git or ssh could take for an option.
const SCP_LIKE = /^(\w[\w.-]*@\w[\w.-]*|\w[\w-]*\.[\w.-]+):[\w~/][\w.~/+-]*$/;
const HOST = /^(\w[\w.-]*|\[[\da-f:.]+\])$/i;
const FORMS = "Give https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or an absolute path";

/** A problem never repeats the text, which may hold a password. */
export function parseAddress(text: string): Address | { problem: string } {
  if (text.length > LENGTH_LIMIT || /\p{C}/u.test(text))
    return { problem: `The address is over ${LENGTH_LIMIT} characters long, or holds a control character` };
  if (isAbsolute(text)) return { url: text };
  if (SCP_LIKE.test(text)) return { url: text };
  const url = /^\w+:\/\/\S+$/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "file:" && !url.host && !/%2f/i.test(text) && isDecodable(text))
    return parseAddress(fileURLToPath(url));
  if (!url || !PROTOCOLS.includes(url.protocol.slice(0, -1)) || !HOST.test(url.hostname))
    return { problem: `That is not a git address. ${FORMS}` };
  // A password with a bare slash in it would be read as a part of the path, and shown.
  if (/[?#]/.test(text) || url.pathname.includes("@"))
    return { problem: "The address holds ?, # or a stray @. Percent-encode it; a ref goes after a space" };
  return url.protocol.startsWith("http") ? withLoginApart(url) : withUserOnly(url);
}

function isDecodable(text: string): boolean {
  try {
    return Boolean(decodeURIComponent(text));
  } catch {
    return false;
  }
}

function withLoginApart({ origin, pathname, username, password }: URL): Address | { problem: string } {
  const url = origin + pathname.replace(/\/+$/, "");
  if (!username && !password) return { url };
  const login = { user: unescapeUrl(username), password: unescapeUrl(password) };
  if (/\p{Cc}/u.test(login.user + login.password)) return { problem: "The login holds a control character" };
  return { url, login };
}

function withUserOnly({ href, username, password }: URL): Address | { problem: string } {
  if (password || !/^(\w[\w.-]*)?$/.test(username))
    return { problem: "Only an HTTP address takes a password. For ssh, give each worker a key" };
  return { url: href.replace(/\/+$/, "") };
}

/** A branch, a tag or a commit: nothing that git would read as an option, a refspec or a range. */
export const isRef = (text: string): boolean =>
  /^[\p{L}\p{N}_@][\p{L}\p{N}_.@+#=/-]{0,254}$/u.test(text) && !text.includes("..");
