import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Diagnostic } from "#core";
import type { Answer, ReviewView, ToolView } from "#web/wire";
import { failure, send } from "../../client.js";
import { placeAfter, useAction, useApi, useGoOn, useKept, useSettled } from "../../hooks.js";
import { Code } from "../../parts/code.js";
import { Button, Field, Form } from "../../parts/controls.js";
import { Cases, List, PowersView } from "../../parts/facts.js";
import { Screen } from "../../parts/screen.js";
import { Loaded, Trouble } from "../../parts/states.js";
import { casesFrom, Examples, type Typed } from "./examples.js";

export const NAME_HINT =
  "A letter, then letters, digits, _ or -. Programs and agents call it by this.";

const NO_FAULTS: Diagnostic[] = [];
const STARTER = `export type Request = {
  /** Who to greet. */
  name: string;
};

/** What callers and agents are told of this tool. */
export function run({ name }: Request): string {
  return "Hello, " + name;
}
`;

export function EditTool({ name }: { name: string }): ReactNode {
  return (
    <Screen title={`Edit ${name}`}>
      <Loaded from={useApi("GET /tools/{name}", { subject: name })}>
        {(tool) => <Write saved={tool} />}
      </Loaded>
    </Screen>
  );
}

export function Write({ saved }: { saved?: ToolView }): ReactNode {
  const key = `source ${saved?.digest ?? ""}`;
  const { name = "", purpose = "", source = STARTER } = saved ?? {};
  const [tool, setTool] = useKept(key, { name, purpose, source, rows: [] as Typed[] });
  const goOn = useGoOn();
  const replace = Boolean(saved);
  const submit = useAction(
    () => {
      const { rows, ...written } = tool;
      const body = {
        ...written,
        name: tool.name.trim(),
        examples: casesFrom(rows),
        replace,
        basedOn: saved?.digest,
      };
      return send("POST /tools", { body });
    },
    (answer) => {
      if (placeAfter(answer)) sessionStorage.removeItem(key);
      goOn(answer);
    },
  );

  const typed = useSettled(tool, 600);
  const { data: checked } = useQuery({
    queryKey: ["check", typed.source, typed.rows],
    queryFn: () => check(typed, saved).catch((thrown: Error) => failure(thrown.message)),
  });
  const faults = checked?.ok === false ? checked.error.details.diagnostics : undefined;

  return (
    <Form onSubmit={() => submit.start()}>
      {!saved && (
        <Field
          label="Name"
          hint={NAME_HINT}
          value={tool.name}
          onChange={(name) => setTool({ ...tool, name })}
          required
        />
      )}
      <Field
        label="Purpose"
        hint="What it is for, in a sentence. It is found by this."
        kind="text"
        value={tool.purpose}
        onChange={(purpose) => setTool({ ...tool, purpose })}
        required
      />
      <div className="field">
        <h2 className="label">Source</h2>
        <Code
          label="Source"
          source={tool.source}
          onChange={(source) => setTool({ ...tool, source })}
          diagnostics={(faults as Diagnostic[] | undefined) ?? NO_FAULTS}
        />
      </div>
      <div className="verdict" aria-live="polite">
        {checked ? <Verdict of={checked} /> : <p className="hint">Checking…</p>}
      </div>
      <Examples rows={tool.rows} onChange={(rows) => setTool({ ...tool, rows })} />
      <Trouble of={submit.answer} />
      {!saved && submit.answer?.ok === false && submit.answer.error.code === "exists" && (
        <Link href={`/tools/${tool.name.trim()}/edit`}>Edit that tool</Link>
      )}
      <div>
        <Button tone="primary" isBusy={submit.isBusy}>
          Send to review
        </Button>
      </div>
    </Form>
  );
}

async function check(
  { source, rows }: { source: string; rows: Typed[] },
  saved?: ToolView,
): Promise<Answer<ReviewView>> {
  const compared = saved && { name: saved.name, replace: true };
  return send("POST /check", { body: { source, examples: casesFrom(rows), ...compared } });
}

function Verdict({ of: checked }: { of: Answer<ReviewView> }): ReactNode {
  const review = checked.ok ? checked.value : undefined;
  return (
    <>
      <Trouble of={checked} />
      {review && (
        <div className="box">
          <h2>
            <span className="tick">✓</span> It passes the check
          </h2>
          <h3>It may</h3>
          <PowersView of={review} />
          {review.findings.map(({ title, items }) => (
            <div key={title}>
              <h3>{title}</h3>
              <List of={items} />
            </div>
          ))}
          {review.tests.cases.length > 0 && <Cases of={review.tests.cases} />}
        </div>
      )}
    </>
  );
}
