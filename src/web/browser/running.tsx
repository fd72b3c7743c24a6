import type { JSX } from "preact";
import type { Catch, RunningAudit } from "../../app/live/state.ts";
import { count } from "../../records/text.ts";
import { Diff } from "../../report/html/browser/diff.tsx";
import { Pair } from "../../report/html/browser/judgement.tsx";
import { Fold, Portions, SEVERITIES, SeverityTag, Tag, Words } from "../../report/html/browser/widgets.tsx";
import { Progress, Work } from "./activity.tsx";

const ORDER = Object.keys(SEVERITIES);

const STANDINGS: Record<Catch["standing"], JSX.Element> = {
  proven: <Tag tone="green">proven</Tag>,
  "red-then-green": <Tag>red, then green; suite to come</Tag>,
  reproduced: <Tag>reproduced, no fix</Tag>,
};

export function Running({ audit }: { audit: RunningAudit }): JSX.Element {
  const { effort, catches, isRunning, command } = audit;
  const worstFirst = catches.toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity));
  return (
    <div class="sheet">
      <h1>{catches.length ? `${count(catches.length, "bug")} so far` : "The audit is under way"}</h1>
      <p class="subtitle">
        A {effort} audit. {!isRunning && <Words text={`It waits for your agent, or for \`${command}\`.`} />}
      </p>
      <div class="overview">
        <div class="first">
          <h2>Now</h2>
          <Work activity={audit} />
          {catches.length > 0 && (
            <section class="folds catches">
              <h2>Bugs</h2>
              <p class="remark">
                Each test was red on your code. A bug is proven once its fix turns the test green and the
                project's suite still holds. Until the run ends, one may yet be merged with another or
                overruled.
              </p>
              <Portions items={worstFirst} size={100} row={caught} />
            </section>
          )}
        </div>
        <div class="facts">
          <Progress activity={audit} />
        </div>
      </div>
    </div>
  );
}

function caught({
  fingerprint,
  id,
  standing,
  title,
  severity,
  security,
  location,
  expected,
  actual,
  test,
  fix,
}: Catch): JSX.Element {
  const summary = (
    <>
      <SeverityTag severity={severity} /> {security && <Tag tone="red">security</Tag>} {STANDINGS[standing]}{" "}
      {id} <Words text={title} />{" "}
      <code class="remark">
        {location.path}:{location.line}
      </code>
    </>
  );
  return (
    <Fold key={fingerprint} title={summary}>
      <dl class="pairs">
        <Pair term="Expected">{expected}</Pair>
        <Pair term="Actual">{actual}</Pair>
      </dl>
      <Diff patch={test} />
      {fix && <Diff patch={fix} />}
    </Fold>
  );
}
