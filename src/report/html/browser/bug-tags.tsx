import type { JSX } from "preact";
import type { BugStatus, ShownBug } from "../page-data.ts";
import { Tag, type Tone } from "./widgets.tsx";

const STATUS_TONES: Record<BugStatus, Tone> = {
  undecided: "plain",
  accepted: "green",
  deferred: "amber",
  dismissed: "plain",
  closed: "plain",
};

/** Only what sets a bug apart. Most are proven, undecided and for the code to fix. */
export const BugTags = ({ bug }: { bug: ShownBug }): JSX.Element => (
  <>
    {bug.age === "new" && <Tag tone="blue">new</Tag>}
    {(bug.isPrivate || bug.security) && <Tag tone="red">{bug.isPrivate ? "private" : "security"}</Tag>}
    {bug.challenge?.verdict === "DOWNGRADED" && <Tag>downgraded</Tag>}
    {bug.verdict === "reproduced" && <Tag>no fix</Tag>}
    {bug.verdict === "inspected" && <Tag>contradiction</Tag>}
    {bug.proof && bug.isOpen && bug.disposition === "spec-fix" && <Tag>fix the document</Tag>}
    {bug.disposition === "upstream-spec-issue" && <Tag>upstream</Tag>}
    {bug.status !== "undecided" && <Tag tone={STATUS_TONES[bug.status]}>{bug.status}</Tag>}
  </>
);
