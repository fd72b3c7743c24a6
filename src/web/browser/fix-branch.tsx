import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Fixed } from "../../app/results/fix.ts";
import { count, listSome } from "../../records/text.ts";
import { Output } from "../../report/html/browser/code.tsx";
import { Command, Dialog, Notice } from "../../report/html/browser/widgets.tsx";
import type { ShownBug } from "../../report/html/page-data.ts";
import { useAction } from "./connection.ts";
import { Form } from "./form.tsx";

export function FixBranch({ bugs }: { bugs: ShownBug[] }): JSX.Element {
  const { run, isBusy, error } = useAction<Fixed>("fix");
  const [isAsking, setAsking] = useState(false);
  const [fixed, setFixed] = useState<Fixed>();
  const secrets = bugs.filter(({ isPrivate }) => isPrivate).map(({ id }) => id);
  const make = async (branch: string): Promise<void> => {
    const result = await run({ ids: bugs.map(({ id }) => id), branch: branch || undefined });
    setFixed(result);
    // The dialog may have been closed during the wait, and a failure must still be seen.
    setAsking(!result);
  };
  return (
    <>
      <button type="button" class="primary" onClick={() => setAsking(true)}>
        {isBusy ? "Testing the fixes…" : "Make a fix branch"}
      </button>
      {isAsking && (
        <Dialog title={`Put ${count(bugs.length, "bug")} on a branch`} onClose={() => setAsking(false)}>
          {secrets.length > 0 && (
            <Notice tone="red" title={`Private: ${listSome(secrets)}.`}>
              Whoever sees the branch will learn of it.
            </Notice>
          )}
          <Form
            verb={isBusy ? "Testing the fixes…" : "Make the branch"}
            field="Its name, if not proofbook/fixes"
            hint="A commit for each fix with its test, on top of HEAD, and tested together. Your files stay as they are, and nothing is pushed."
            {...{ isBusy, error }}
            onSubmit={make}
            onCancel={() => setAsking(false)}
          />
        </Dialog>
      )}
      {fixed && <Outcome fixed={fixed} onClose={() => setFixed(undefined)} />}
    </>
  );
}

function Outcome({ fixed, onClose }: { fixed: Fixed; onClose(): void }): JSX.Element {
  const { branch, applied, leftOut, suite, checks } = fixed;
  return (
    <Dialog
      title={branch ? `${branch} holds ${count(applied.length, "bug")}` : "Nothing could be applied"}
      onClose={onClose}
    >
      {suite && <p>{suite}</p>}
      {leftOut.map(({ id, reason }) => (
        <Notice key={id} title={`${id} is left out.`}>
          {reason}
        </Notice>
      ))}
      {checks
        .filter(({ outcome }) => outcome === "failed")
        .map(({ name, output }) => (
          <Notice key={name} tone="red" title={`Failed: ${name}`}>
            <Output text={output} label={name} />
          </Notice>
        ))}
      <div class="buttons">
        {branch && <Command text={`git log -p HEAD..${branch}`} />}
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
