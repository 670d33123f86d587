import type { ReactNode } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { formatDollars } from "#core/portable";
import type { Job, ReviewView } from "#web/wire";
import { send } from "../client.js";
import { placeAfter, useAction, useJob } from "../hooks.js";
import { AskButtons } from "../parts/ask.js";
import { Source } from "../parts/code.js";
import { ActionButton } from "../parts/controls.js";
import { List, PowersView } from "../parts/facts.js";
import { Screen } from "../parts/screen.js";
import { Loaded, Trouble } from "../parts/states.js";
import { Trial } from "./draft/try-it.js";

/** A design, or the adding of a pack, as it goes on. */
export function JobScreen({ id }: { id: string }): ReactNode {
  const [, navigate] = useLocation();
  const forget = useAction(
    () => send("DELETE /jobs/{id}", { subject: id }),
    () => navigate("/"),
  );
  const fetched = useJob(id);
  const job = fetched.answer?.ok ? fetched.answer.value : undefined;
  const next = job?.kind === "design" && job.end && placeAfter(job.end);
  if (next) return <Redirect to={next} replace />;
  if (job?.kind === "trial")
    return (
      <Screen title={`Trying ${job.name}`}>
        <Trial id={id} />
      </Screen>
    );
  return (
    <Screen
      title={job ? `${job.kind === "pack" ? "Adding the pack" : "Working on"} ${job.name}` : "Job"}
      actions={
        job &&
        !job.ask &&
        !job.end?.ok && <ActionButton action={forget}>{job.end ? "Dismiss" : "Stop"}</ActionButton>
      }
    >
      <Loaded from={fetched}>
        {(job) =>
          job.ask?.tools ? (
            <Pack job={id} ask={job.ask.id} tools={job.ask.tools} />
          ) : (
            <Progress {...job} />
          )
        }
      </Loaded>
    </Screen>
  );
}

function Progress({ kind, progress, cost, end }: Job): ReactNode {
  const source = end?.ok === false && end.error.details.source;
  if (end?.ok)
    return (
      <div role="status" className="box">
        <List of={Object.entries(end.value ?? {}).map(([name, fate]) => `${name}: ${fate}`)} />
        <Link href="/tools">See the tools</Link>
      </div>
    );
  return (
    <>
      {kind === "design" && (
        <p className="hint">
          {formatDollars(cost)} spent
          {end ? "." : " so far. You can close this tab: the draft will be in the inbox."}
        </p>
      )}
      <ol className={end ? "steps" : "steps going"} aria-live="polite">
        <li className="step">Starting</li>
        {progress.map(({ type, text }, index) => (
          <li key={index} className={type}>
            {text}
          </li>
        ))}
      </ol>
      <Trouble of={end} />
      {end && kind === "design" && !end.error.details.id && (
        <Link href="/new">Describe it again</Link>
      )}
      {typeof source === "string" && <Source label="The last draft" source={source} />}
    </>
  );
}

function Pack({ job, ask, tools }: { job: string; ask: string; tools: ReviewView[] }): ReactNode {
  return (
    <>
      {tools.map((tool) => (
        <div key={tool.name} className="box">
          <h2>{tool.name}</h2>
          <p>{tool.purpose}</p>
          <PowersView of={tool} />
          <details>
            <summary>Source</summary>
            <Source label={`${tool.name}/impl.ts`} source={tool.source} previous={tool.previous} />
          </details>
        </div>
      ))}
      <section className="decision" aria-label="Decision">
        <AskButtons {...{ job, ask }} yes="Add these tools" no="Decline" />
      </section>
    </>
  );
}
