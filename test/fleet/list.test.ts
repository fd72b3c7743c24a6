import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/fleet/address.ts";
import { idOf, Repository } from "../../src/fleet/job.ts";
import { parseList, readList } from "../../src/fleet/list.ts";
import { tempFolder, write } from "../support/project.ts";

const LISTED = [
  {
    url: "https://git.example/team/shop.git",
    ref: "release/1.2",
    login: { user: "robot", password: "p/ss" },
  },
  { url: "git@git.example:team/cart", ref: "HEAD" },
  { url: "ssh://git@git.example:2222/tools", ref: "v1.0.0+build" },
  { url: "/srv/git/my app", ref: "HEAD" },
];

test.each([
  "https://robot:p%2Fss@git.example/team/shop.git release/1.2\ngit@git.example:team/cart\nssh://git@git.example:2222/tools v1.0.0+build\nfile:///srv/git/my%20app",
  '\ufeffOur repositories:\r\n\r\nURL;Ref\r\n"HTTPS://robot:p%2Fss@Git.Example/team/shop.git/";"release/1.2"\r\ngit@git.example:team/cart;""\r\n;\r\n# old\r\n  ssh://git@git.example:2222/tools,\tv1.0.0+build # pinned\r\n"/srv/git/my app"\r\n',
])("a list reads the same however it was saved (%#)", (text) => {
  const dir = tempFolder();
  write(dir, { list: text });
  expect(readList(`${dir}/list`).repositories).toEqual(LISTED);
});

test.each([
  "--upload-pack=SECRET",
  "ext::SECRET",
  "ftp://SECRET@git.example/a",
  "ssh://-oProxyCommand=SECRET/a",
  "ssh://-SECRET@git.example/a",
  "ssh://git:SECRET@git.example/a",
  "git@git.example:-SECRET",
  "../SECRET",
  "file:///SECRET%ff",
  "https://git.example/a?token=SECRET",
  "https://robot:12/SECRET@git.example/a",
  "https://robot:SECRET%0Ahost=other@git.example/a",
  "https://git.example/a --SECRET",
  "https://git.example/a main:SECRET",
  "https://git.example/a main..SECRET",
  "https://git.example/a main SECRET",
])("%s is refused by its line, and not repeated", (line) => {
  const parsing = () => parseList(`https://git.example/fine\n${line}`, "list");
  expect(parsing).toThrow(/^list, line 2: (?!.*SECRET)/s);
});

test("whatever passes as an address is fit for a job, has no login, and names a plain folder", () => {
  const start = fc.constantFrom("https://", "https://u:pw@", "ssh://", "git@h:", "file:///", "/", "");
  const part = fc.constantFrom(..."ab.-/:@%#[]\\ é", "..", ".git", "%2e", "%00", "::");
  let accepted = 0;
  fc.assert(
    fc.property(start, fc.array(part, { maxLength: 8 }), (start, parts) => {
      const { url } = parseAddress(start + parts.join(""));
      if (!url) return;
      accepted++;
      expect(idOf(Repository.parse({ url, ref: "HEAD" }))).toMatch(/^\w[\w.-]*$/);
      expect(url).not.toMatch(/^-|^\w+::|pw/);
    }),
    { seed: 9, numRuns: 3000 },
  );
  expect(accepted).toBeGreaterThan(500);
});
