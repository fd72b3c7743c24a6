import { useEffect, useState } from "preact/hooks";
import type { LiveState } from "../../app/live/state.ts";
import type { Disposition } from "../../records/bug.ts";
import type { AuditPage, ShownBug } from "../../report/html/page-data.ts";

const POLL_MS = 1500;

interface Live {
  state?: LiveState;
  page?: AuditPage;
  /** Why what is shown may be out of date. */
  trouble?: string;
  /** Decisions on bugs that were shown as made, but could not be stored. */
  refusals?: string[];
}

async function request(path: string, options?: RequestInit): Promise<string> {
  const response = await fetch(path, options).catch(() => {
    throw new Error("proofbook ui has ended. Start it again, and open the new address.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}

let live: Live = {};
let known = "";
let show: (live: Live) => void = () => {};
let queue = Promise.resolve();
/** How bugs will look once the decisions that are on their way have been stored. */
const expected = new Map<string, Partial<ShownBug>>();
const refusals = new Map<string, string>();

function publish(): void {
  const { page } = live;
  const looking = (bug: ShownBug): ShownBug =>
    expected.has(bug.id) ? { ...bug, ...expected.get(bug.id) } : bug;
  const shown = page && expected.size > 0 ? { ...page, bugs: page.bugs.map(looking) } : page;
  show({ ...live, page: shown, refusals: [...refusals.values()] });
}

async function fetchNews(): Promise<void> {
  const text = await request("state");
  if (text === known && !live.trouble) return;
  const state: LiveState = JSON.parse(text);
  const isCurrent = state.results === live.state?.results && live.page;
  let [page, trouble]: [AuditPage?, string?] = [isCurrent ? live.page : undefined];
  try {
    if (state.results && !isCurrent) page = JSON.parse(await request("results"));
  } catch (error) {
    trouble = (error as Error).message;
  }
  [known, live] = [text, { state, page, trouble }];
}

/** One at a time, so that an old answer can't overtake a new one. */
function refresh(): Promise<void> {
  const before = live;
  queue = queue
    .then(fetchNews)
    .catch(({ message }) => {
      live = { ...live, trouble: message };
    })
    .then(() => (live === before ? undefined : publish()));
  return queue;
}

/** Settles once the page shows what came of it. */
async function act<T>(name: string, body: object): Promise<T> {
  return JSON.parse(await request(name, { method: "POST", body: JSON.stringify(body) }).finally(refresh));
}

/** Shown at once, because fetching the results again takes a while. False if it then could not be stored. */
export async function decideBug(
  decision: { id: string; choice: Disposition; reason?: string },
  look: Partial<ShownBug>,
): Promise<boolean> {
  const { id, reason } = decision;
  expected.set(id, look);
  refusals.delete(id);
  publish();
  await act("decide-bug", decision).catch(({ message }) =>
    refusals.set(
      id,
      `Your decision on ${id} was not stored. ${message}${reason ? ` The reason was: ${reason}` : ""}`,
    ),
  );
  if (expected.get(id) === look) expected.delete(id);
  publish();
  return !refusals.has(id);
}

addEventListener("beforeunload", (event) => expected.size > 0 && event.preventDefault());

export function useLive(): Live {
  const [shown, setShown] = useState(live);
  useEffect(() => {
    show = setShown;
    const poll = async (): Promise<void> => {
      if (!document.hidden || !live.state) await refresh();
      setTimeout(poll, POLL_MS);
    };
    void poll();
  }, []);
  return shown;
}

/** An action with its wait and its failure. `run` gives undefined if it failed. */
export function useAction<T>(name: string): {
  run(body: object): Promise<T | undefined>;
  isBusy: boolean;
  error?: string;
} {
  const [progress, setProgress] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  const run = async (body: object): Promise<T | undefined> => {
    setProgress({ isBusy: true });
    try {
      const result = await act<T>(name, body);
      setProgress({ isBusy: false });
      return result;
    } catch (error) {
      setProgress({ isBusy: false, error: (error as Error).message });
      return undefined;
    }
  };
  return { run, ...progress };
}
