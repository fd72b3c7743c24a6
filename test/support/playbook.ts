// A scripted model for the shop's standard and deep audits. Its exploration finds one bug; later stages find the others.
import { readFileSync } from "node:fs";
import { answer, BUGS, claimEdits, startAudit, submitAnswer, testFile } from "./shop.ts";

const CATEGORIES = [
  "input-validation",
  "security-propagation",
  "resource-lifecycle",
  "data-integrity",
  "operations",
  "error-handling",
];

const stated = (summary, contracts, basis, more = {}) => ({
  summary,
  story: "As a shopper, I want it, so that I am not surprised.",
  note: "It matters.",
  conditions: [`${summary}, always`],
  alternatives: [],
  specificity: "specific",
  category: "api-and-format",
  contracts,
  place: null,
  basis,
  fromDomain: false,
  constraints: [],
  ...more,
});
const contract = (number, { report }) => ({ number, statement: "It computes.", location: report.location });

export const derivation = (order) => ({
  inapplicable: CATEGORIES.map((category) => ({ category, why: "Nothing of the kind." })),
  ...(order.title.includes("cart")
    ? {
        contracts: [contract(1, BUGS.shipping), contract(2, BUGS.last)],
        requirements: [
          stated("Large orders ship free", [1], BUGS.shipping.report.intent, {
            constraints: ["cart.maxLength"],
          }),
          stated("The last item can be had", [2], {
            path: "README.md",
            line: 6,
            quote: "`last` gives the final item.",
          }),
          stated("Shipping is pleasant", [1], null),
        ],
      }
    : {
        contracts: [contract(1, BUGS.slug)],
        requirements: [
          stated("Slugs are unique", [1], BUGS.slug.report.intent, { constraints: ["max_length"] }),
          stated("Slugs are short", [1], { path: "README.md", line: 8, quote: "Slugs are always short." }),
        ],
      }),
});

const promptOf = (order) => readFileSync(order.promptFile, "utf8");
const all = (order, pattern) => [...promptOf(order).matchAll(pattern)].map(([, ...groups]) => groups);
export const requirementsIn = (order) => all(order, /^(REQ-\d+) (?!from )(.*) \(/gm);
const idOf = (order, words) => requirementsIn(order).find(([, title]) => title.includes(words))?.[0];
export const labelsIn = (order) => all(order, /^(K\w{6}) (.*)$/gm);
const nothing = { notes: "Looked.", candidates: [] };
const reporting = (bug, more = {}) => ({ notes: "Looked.", candidates: [{ ...bug.report, ...more }] });

export const SCRIPT = {
  explore: (order) =>
    order.title.includes("cart")
      ? reporting(BUGS.shipping, { pattern: "enumeration" })
      : { ...nothing, patterns: ["composition"] },
  derive: derivation,
  organise(order) {
    const vague = idOf(order, "pleasant");
    const ids = requirementsIn(order).map(([id]) => id);
    return {
      overview: "A shop.",
      checks: ids.map((requirement) => ({
        requirement,
        verdict: requirement === vague ? "untestable" : "sound",
      })),
      sections: [{ title: "Buying", introduction: "All of it.", requirements: ids }],
      useCases: [
        { title: "Buy", description: "Buy.", actors: ["shopper"], steps: ["Pay."], requirements: [ids[0]] },
      ],
      scenarios: [
        {
          title: "Overcharging",
          failure: "It does.",
          consequence: "Anger.",
          verification: "Try 50.",
          requirement: ids[0],
        },
      ],
      theatre: [
        {
          location: { path: "test/old.test.js", line: 6, quote: "small orders pay" },
          why: "It skips the boundary.",
        },
        { location: { path: "test/old.test.js", line: 6, quote: "an invented test" }, why: "Invented." },
      ],
    };
  },
  async tests(order, dir) {
    await claimEdits(dir, order, "FUNCTIONAL", {
      "test/functional.test.js": testFile(
        `${idOf(order, "last item")} last`,
        "assert.equal(cart.last([1]), 1);",
      ),
    });
    await claimEdits(dir, order, "INTEGRATION", {
      "test/integration.test.js": testFile(
        `${idOf(order, "unique")} slug`,
        'assert.equal(text.slug("A"), "a");',
      ),
    });
    return { ...nothing, explained: [] };
  },
  "review-structure": () => nothing,
  "review-requirements": (order) => ({
    ...nothing,
    verdicts: requirementsIn(order).map(([requirement, title]) => ({
      requirement,
      location: BUGS.shipping.report.location,
      reason: "See the line.",
      ...(title.includes("free")
        ? { verdict: "VIOLATED", causes: [labelsIn(order)[0][0]] }
        : { verdict: "SATISFIED" }),
    })),
  }),
  "review-consistency": (order) => ({
    ...nothing,
    groups: all(order, /^(G\d+) /gm).map(([group]) => ({ group, consistent: true, reason: "They agree." })),
  }),
  council: (order) => ({
    ...(order.title.includes("seat 3") ? reporting(BUGS.slug, { intent: null }) : nothing),
    citations: requirementsIn(order).map(([requirement, title]) => ({
      requirement,
      verdict: title.includes("unique") && !order.title.includes("seat 1") ? "overreaches" : "supports",
    })),
  }),
  challenge: (order) => ({
    bugs: labelsIn(order).map(([bug]) => ({ bug, isBug: true, argument: "It is wrong." })),
  }),
  ruling: (order) => ({
    bugs: labelsIn(order).map(([bug, title]) => ({
      bug,
      counterargument: "It was meant.",
      ruling: "So ruled.",
      ...(title.includes("first space")
        ? { verdict: "REJECTED", revival: "A promise about spaces." }
        : { verdict: "DOWNGRADED" }),
    })),
  }),
  triage: (order) => ({
    impacts: labelsIn(order).map(([bug, title]) => ({ bug, impact: title.includes("last item") ? 5 : 2 })),
    groups: [
      {
        title: "Mind the boundaries",
        cause: "Off by one.",
        bugs: labelsIn(order)
          .filter(([, title]) => title.includes("cart.js"))
          .map(([bug]) => bug),
      },
    ],
  }),
  gap: () => nothing,
  unfiltered: () => nothing,
  parity: () => nothing,
  adversarial: (order) =>
    reporting(BUGS.slug, {
      title: REVIVED,
      revives: labelsIn(order).find(([, title]) => title.includes("first space"))[0],
    }),
};

export const REVIVED = "A slug keeps its later spaces";
const titled = ({ report, edits }, title) => ({ report: { ...report, title }, edits });
const PROVABLE = [
  ...Object.values(BUGS),
  titled(BUGS.last, "Not met: The last item can be had"),
  titled(BUGS.slug, REVIVED),
  { report: { title: "shipping does not handle two spaces" } },
  titled(BUGS.slug, "slug does not handle two spaces"),
];

/** Answers every order until the run ends or `until` picks one. */
export async function play(dir, request, { until = (_order) => false, script = SCRIPT } = {}) {
  const answered = [];
  for (let audited = await startAudit(dir, request); ; audited = await startAudit(dir, request)) {
    if (audited.status.state !== "orders") return { ...audited, answered };
    const wanted = audited.status.orders.find(until);
    if (wanted) return { ...audited, answered, order: wanted };
    for (const order of audited.status.orders.toReversed()) {
      answered.push({ kind: order.kind, prompt: promptOf(order) });
      const submitted = script[order.kind]
        ? await submitAnswer(dir, order, await script[order.kind](order, dir))
        : await answer(dir, order, PROVABLE);
      if (!submitted.accepted) throw new Error(`${order.kind}: ${submitted.reasons.join("\n")}`);
    }
  }
}
