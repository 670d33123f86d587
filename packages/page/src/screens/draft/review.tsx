import type { ReactNode } from "react";
import { formatDollars } from "#core/portable";
import type { ReviewView, TestsView } from "#web/wire";
import { Source } from "../../parts/code.js";
import { Cases, Facts, List, PowersView, Pre } from "../../parts/facts.js";
import { Section } from "../../parts/screen.js";

/** What matters most: what it is for, what it may do, and what should give a reviewer pause. */
export function Summary({ of: review }: { of: ReviewView }): ReactNode {
  const { purpose, proposedRequest, findings } = review;
  return (
    <>
      <p className="lead lines">{purpose}</p>
      <div className="box">
        <h2>It may</h2>
        <PowersView of={review} />
      </div>
      {proposedRequest && (
        <div className="box">
          <h2>The author proposes this request</h2>
          <Pre>{proposedRequest}</Pre>
        </div>
      )}
      {findings.map(({ title, items }) => (
        <div key={title} className="box warn">
          <h2>{title}</h2>
          <List of={items} />
        </div>
      ))}
    </>
  );
}

/** What it did in each case, and then its code. */
export function Evidence({ of: review }: { of: ReviewView }): ReactNode {
  const { tests, samples, notes, shared, source, previous, digest, cost } = review;
  return (
    <>
      <Section title="What it did" aside={<span className="hint">{tally(tests)}</span>}>
        {tests.cases.length > 0 ? (
          <Cases of={tests.cases} />
        ) : (
          <p className="box warn">No case shows that it is right.</p>
        )}
        {samples.length > 0 && <h3>On your sample files</h3>}
        {samples.length > 0 && <Cases of={samples} />}
        {notes.length > 0 && (
          <div className="hint">
            <List of={notes} />
          </div>
        )}
      </Section>
      <Section title="Source">
        {tests.untestedText && (
          <p className="hint">
            No case reached {tests.untestedText}, marked <span className="mark">!</span> below.
          </p>
        )}
        <Source
          label="impl.ts"
          source={source}
          previous={review.replaces || previous !== source ? previous : undefined}
          untested={tests.untested}
        />
        {shared.map(({ file, ...texts }) => (
          <Source key={file} label={file} {...texts} />
        ))}
        <Facts
          of={{
            Digest: <span className="mono">{digest}</span>,
            "Cost so far": cost ? formatDollars(cost) : "",
          }}
        />
      </Section>
    </>
  );
}

export function tally({ cases }: TestsView): string {
  return (["passed", "failed", "not_run"] as const)
    .map((wanted) => [
      cases.filter(({ status }) => status === wanted).length,
      wanted.replace("_", " "),
    ])
    .filter(([count]) => count)
    .map((words) => words.join(" "))
    .join(", ");
}
