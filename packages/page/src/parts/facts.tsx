import type { ReactNode } from "react";
import { formatDollars, formatTime } from "#core/portable";
import type { CaseView, EffectView, Powers } from "#web/wire";

const TONES: Record<string, string> = {
  ...Object.fromEntries(["ready", "succeeded", "passed", "current"].map((word) => [word, "good"])),
  ...Object.fromEntries(["broken", "failed"].map((word) => [word, "bad"])),
  ...Object.fromEntries(
    ["unapproved", "outdated", "paused", "interrupted", "new"].map((word) => [word, "warn"]),
  ),
};
const DIFF_LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "hint" };

export function Badge({ of, children = of }: { of: string; children?: ReactNode }): ReactNode {
  return <span className={`badge ${TONES[of] ?? ""}`}>{children}</span>;
}

export function When({ time }: { time: string }): ReactNode {
  const date = new Date(time);
  const dateStyle = date.toDateString() === new Date().toDateString() ? undefined : "medium";
  const text = date.toLocaleString(undefined, { dateStyle, timeStyle: "short" });
  return (
    <time dateTime={time} title={time}>
      {text}
    </time>
  );
}

/** Those with nothing to say are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, fact]) =>
          fact && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function List({ of }: { of: ReactNode[] }): ReactNode {
  return (
    <ul>
      {of.map((item, index) => (
        <li key={index} className="lines">
          {item}
        </li>
      ))}
    </ul>
  );
}

export function Pre({ children }: { children: ReactNode }): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
  return <pre tabIndex={0}>{children}</pre>;
}

export function PowersView({
  of: { permissions, reach, packages, limits },
}: {
  of: Powers;
}): ReactNode {
  const lines = permissions.map(({ text, added }) =>
    added ? [<strong key="text">{text} </strong>, <Badge key="new" of="new" />] : text,
  );
  return (
    <>
      {lines.length > 0 ? (
        <List of={lines} />
      ) : (
        <p>Only compute. It can reach nothing outside itself.</p>
      )}
      <Facts
        of={{
          Reaches: reach.length > 0 && <List of={reach} />,
          Packages: packages.join(", "),
          Limits: `${formatTime(limits.maxTime)}, ${formatDollars(limits.maxCost)} and ${limits.maxMemory} MB`,
        }}
      />
    </>
  );
}

export function Cases({ of }: { of: CaseView[] }): ReactNode {
  const marks = { passed: "✓", failed: "✗", not_run: "·" };
  return (
    <div className="rows">
      {of.map(({ status, name, story, faults, written }, index) => (
        <details key={index} className={`case ${status}`}>
          <summary>
            <span role="img" aria-label={status.replace("_", " ")}>
              {marks[status]}
            </span>
            <span>
              <strong>{name}</strong>
              <span className="story">{story ?? "Not run."}</span>
              {faults.map((fault) => (
                <span key={fault} className="story fault">
                  {fault}
                </span>
              ))}
            </span>
          </summary>
          <Pre>{JSON.stringify(written, null, 2)}</Pre>
        </details>
      ))}
    </div>
  );
}

/** What a tool wants to do, with the body or diff that is at stake. */
export function Effect({ of: { message, stake } }: { of: EffectView }): ReactNode {
  const coloured = (line: string, index: number): ReactNode => (
    <span key={index} className={`line ${DIFF_LINES[line.charAt(0)] ?? ""}`}>{`${line}\n`}</span>
  );
  return (
    <>
      <p>
        <strong>{message.replaceAll("\n", "\\n")}</strong>
      </p>
      {stake && <p className="hint">{stake.label}</p>}
      {stake && (
        <Pre>{stake.label === "Diff" ? stake.text.split("\n").map(coloured) : stake.text}</Pre>
      )}
    </>
  );
}

export function Table({
  label,
  head,
  children,
}: {
  label: string;
  head: string[];
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
    <section className="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
