import type { ReactNode } from "react";
import type { Case, Json } from "#core";
import type { DisputeView } from "#web/wire";
import { parseTyped } from "../../client.js";
import { DialogButton } from "../../parts/controls.js";
import { Pre } from "../../parts/facts.js";
import { Section } from "../../parts/screen.js";

interface Props {
  of: DisputeView[];
  rulings: (Case | undefined)[];
  /** Absent for someone who may not decide. */
  onRule?(index: number, example: Case): void;
}

export function Disputes({ of, rulings, onRule }: Props): ReactNode {
  return (
    <Section title="Which is right?">
      <p className="hint">
        Your answer becomes a case. If the draft fails it, its author tries again.
      </p>
      {of.map(({ title, story, world, sides, neither }, index) => {
        const ruling = rulings[index];
        const isTyped = ruling && !sides.some(({ example }) => example === ruling);
        return (
          <div key={index} className="box warn">
            <h3>{title}</h3>
            {story && <p>{story}</p>}
            {world.length > 0 && (
              <details>
                <summary>What the tester imagined</summary>
                <Pre>{world.join("\n")}</Pre>
              </details>
            )}
            <div className="sides">
              {sides.map(({ side, says, example }) => (
                <button
                  key={side}
                  type="button"
                  disabled={!onRule}
                  aria-pressed={ruling === example}
                  onClick={() => onRule?.(index, example)}
                >
                  <span className="hint">Says {side}</span>
                  <span className="mono">{says}</span>
                </button>
              ))}
            </div>
            {isTyped && (
              <p>
                You say <span className="mono">{JSON.stringify(ruling.expected)}</span>
              </p>
            )}
            {onRule && (
              <div>
                <DialogButton
                  label="Neither"
                  confirm="Use this answer"
                  title={title}
                  field={{ label: "The right answer, as JSON", kind: "code", required: true }}
                  work={async (text) => ({ ok: true, value: parseTyped<Json>(text, "The answer") })}
                  after={(typed) =>
                    typed.ok && onRule(index, { ...neither, expected: typed.value })
                  }
                />
              </div>
            )}
          </div>
        );
      })}
    </Section>
  );
}
