import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Json } from "#core";
import type { ToolView } from "#web/wire";
import { send } from "../../client.js";
import { useAction, useApi, useGoOn, useSession } from "../../hooks.js";
import { Source } from "../../parts/code.js";
import { ActionButton, DialogButton } from "../../parts/controls.js";
import { Badge, Cases, PowersView } from "../../parts/facts.js";
import { Outcome } from "../../parts/outcome.js";
import { RequestForm } from "../../parts/request-form.js";
import { Screen, Tabs } from "../../parts/screen.js";
import { Empty, Loaded, Trouble } from "../../parts/states.js";
import { StateBadge } from "../catalog.js";
import { tally } from "../draft/review.js";
import { Calling } from "./calling.js";
import { Versions } from "./versions.js";

export function Tool({ name, tab }: { name: string; tab?: string }): ReactNode {
  const fetched = useApi("GET /tools/{name}", { subject: name });
  const tool = fetched.answer?.ok ? fetched.answer.value : undefined;
  const isGone = fetched.answer?.ok === false && fetched.answer.error.code === "not_found";
  const { may } = useSession();
  const at = `/tools/${name}`;
  const links = {
    [at]: "Run",
    [`${at}/source`]: "Source",
    [`${at}/cases`]: "Cases",
    [`${at}/versions`]: "Versions",
    [`${at}/call`]: "Calling it",
    [`/runs?name=${name}`]: "Its runs",
  };
  return (
    <Screen
      title={name}
      badge={
        tool && (
          <>
            <Badge of="">Version {tool.version}</Badge>
            <StateBadge state={tool.state} />
          </>
        )
      }
      actions={tool && may("reviewer") && <Changes name={name} />}
    >
      {isGone ? (
        <Versions name={name} />
      ) : (
        <Loaded from={fetched}>
          {(tool) => (
            <>
              <p className="lead lines">{tool.purpose}</p>
              {tool.trouble && <Unready {...tool} />}
              <Tabs label="This tool" links={links} />
              {tab === "source" ? (
                <Source label="impl.ts" source={tool.source} />
              ) : tab === "cases" ? (
                <Tests {...tool} />
              ) : tab === "versions" ? (
                <Versions name={name} />
              ) : tab === "call" ? (
                <Calling {...tool} />
              ) : (
                <Running {...tool} />
              )}
            </>
          )}
        </Loaded>
      )}
    </Screen>
  );
}

function Changes({ name: subject }: { name: string }): ReactNode {
  const [, navigate] = useLocation();
  const goOn = useGoOn();
  return (
    <>
      <Link href={`/tools/${subject}/edit`} className="button">
        Edit
      </Link>
      {useSession().hasModel && (
        <DialogButton
          label="Revise"
          confirm="Have the model revise it"
          title={`Revise ${subject}`}
          field={{ label: "What should change?", kind: "text", required: true }}
          work={(change) => send("POST /tools/{name}/revise", { subject, body: { change } })}
          after={goOn}
        />
      )}
      <DialogButton
        label="Remove"
        confirm={`Remove ${subject}`}
        tone="danger"
        title={`Remove ${subject}?`}
        work={() => send("DELETE /tools/{name}", { subject })}
        after={({ ok }) => ok && navigate("/tools")}
      >
        Programs can no longer call it, and its waiting runs are cancelled. Its versions are kept,
        and the audit list leads back to them.
      </DialogButton>
    </>
  );
}

function Unready({ name, state, trouble }: ToolView): ReactNode {
  const approve = useAction(() => send("POST /tools/{name}/approve", { subject: name }), useGoOn());
  return (
    <div className={`box ${state === "broken" ? "bad" : "warn"}`}>
      <p className="lines">{trouble}</p>
      <Trouble of={approve.answer} />
      {useSession().may("reviewer") && (
        <div>
          <ActionButton action={approve}>Review it for approval</ActionButton>
        </div>
      )}
    </div>
  );
}

function Running(tool: ToolView): ReactNode {
  const { name, effects, requestSchema, cases } = tool;
  // Only a durable run can wait for an approval.
  const query = { durable: effects.length > 0 ? "true" : "false" } as const;
  const { start, isBusy, answer } = useAction((body: Json) =>
    send("POST /tools/{name}/run", { subject: name, query, body }),
  );
  // A case's request is made up, and one that is sent by a slip could change something real.
  const example = effects.length === 0 ? cases[0]?.written.request : undefined;
  return (
    <>
      <div className="box">
        <h2>It may</h2>
        <PowersView of={tool} />
      </div>
      {useSession().may("runner") ? (
        <RequestForm
          keptAs={`run ${tool.digest}`}
          schema={requestSchema}
          example={example}
          label="Run"
          isBusy={isBusy}
          onSubmit={start}
        />
      ) : (
        <p className="hint">A viewer cannot run tools.</p>
      )}
      {answer && <Outcome of={answer} linked />}
    </>
  );
}

function Tests({ name, cases, effects }: ToolView): ReactNode {
  const test = useAction(() => send("POST /tools/{name}/test", { subject: name }));
  const report = test.answer?.ok ? test.answer.value : undefined;
  const acts = effects.length > 0 && cases.some(({ written }) => !written.given);
  const mayRun = useSession().may("runner");
  if (cases.length === 0)
    return <Empty>It has no cases. Run it, open the run, and keep that as a case.</Empty>;
  return (
    <>
      {acts && (
        <p className="box warn">
          Some of these cases are not sealed, so their effects really happen.
        </p>
      )}
      <div className="heading">
        {mayRun && <ActionButton action={test}>Run the cases</ActionButton>}
        <span role="status" className="hint">
          {report && tally(report)}
          {report?.untestedText && `. No case reached ${report.untestedText}.`}
        </span>
      </div>
      <Trouble of={test.answer} />
      <Cases of={report?.cases ?? cases} />
    </>
  );
}
