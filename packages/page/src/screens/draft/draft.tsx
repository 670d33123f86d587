import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import type { Case } from "#core";
import { plural } from "#core/portable";
import type { DraftView, ReviewView } from "#web/wire";
import { send } from "../../client.js";
import { placeAfter, useAction, useApi, useGoOn, useSession } from "../../hooks.js";
import { ActionButton, Button, DialogButton, Field, Form } from "../../parts/controls.js";
import { Badge, List } from "../../parts/facts.js";
import { Screen, Section } from "../../parts/screen.js";
import { Loaded, Trouble } from "../../parts/states.js";
import { ChangedRuns } from "./changed-runs.js";
import { Disputes } from "./disputes.js";
import { Evidence, Summary } from "./review.js";
import { TryIt } from "./try-it.js";

export function Draft({ id }: { id: string }): ReactNode {
  const fetched = useApi("GET /drafts/{id}", { subject: id });
  const draft = fetched.answer?.ok ? fetched.answer.value : undefined;
  const { review } = draft ?? {};
  const kind = review?.replaces ? `Changes version ${review.replaces}` : "New tool";
  return (
    <Screen
      title={draft?.name ?? "Draft"}
      badge={draft && <Badge of="">{review ? kind : "Question"}</Badge>}
    >
      <Loaded from={fetched}>
        {(draft) => (review ? <Review draft={draft} review={review} /> : <Question {...draft} />)}
      </Loaded>
    </Screen>
  );
}

function Review({
  draft: { id, feedback, isRollback, isOvertaken },
  review,
}: {
  draft: DraftView;
  review: ReviewView;
}): ReactNode {
  const decides = useSession().may("reviewer");
  const goOn = useGoOn();
  const [rulings, setRulings] = useState<(Case | undefined)[]>([]);
  const open = review.disputes.length;
  const reply = useAction(
    (examples: Case[]) => send("POST /drafts/{id}/reply", { subject: id, body: { examples } }),
    goOn,
  );
  const accept = useAction(
    () => send("POST /drafts/{id}/accept", { subject: id, body: { digest: review.digest } }),
    (answer) => answer.ok && goOn(answer),
  );
  const changed = accept.answer?.ok === false && placeAfter(accept.answer);
  const settled = rulings.filter((one) => one !== undefined);
  const rule = (index: number, example: Case): void => {
    const next = review.disputes.map((_, at) => (at === index ? example : rulings[at]));
    setRulings(next);
    if (next.every((one) => one !== undefined)) reply.start(next);
  };

  return (
    <>
      {feedback.length > 0 && (
        <div className="box warn">
          <h2>Its author has been asked for changes</h2>
          <List of={feedback} />
        </div>
      )}
      {isOvertaken && (
        <p className="box bad">
          The saved tool has changed since this draft was begun, so this cannot be accepted. Copy
          what you need of its source, and reject it.
        </p>
      )}
      {isRollback && (
        <p className="box warn">
          This is a rollback. Accepting it also cancels the tool’s waiting runs.
        </p>
      )}
      <Summary of={review} />
      {open > 0 && (
        <Disputes of={review.disputes} rulings={rulings} onRule={decides ? rule : undefined} />
      )}
      {review.changedRuns > 0 && <ChangedRuns id={id} count={review.changedRuns} />}
      <Evidence of={review} />
      {decides && (
        <>
          <Section title="Try it">
            <TryIt
              id={id}
              review={review}
              onKeep={(example) => reply.start([...settled, example])}
            />
          </Section>
          <section className="decision" aria-label="Decision">
            <Trouble of={accept.answer} />
            <Trouble of={reply.answer} />
            {changed && (
              <p role="alert" className="box bad">
                <span>
                  Nothing was saved, as the draft has changed since it was shown.{" "}
                  <Link href={changed}>Review it again</Link>
                </span>
              </p>
            )}
            <div className="actions">
              <Reject id={id} name={review.name} />
              {review.hasAuthor && (
                <DialogButton
                  label="Give feedback"
                  confirm="Send to the author"
                  title={`Ask for a change to ${review.name}`}
                  field={{ label: "What should change?", kind: "text", required: true }}
                  work={(feedback) =>
                    send("POST /drafts/{id}/reply", {
                      subject: id,
                      body: { feedback, examples: settled },
                    })
                  }
                  after={goOn}
                />
              )}
              {settled.length > 0 ? (
                <Button tone="primary" isBusy={reply.isBusy} onClick={() => reply.start(settled)}>
                  Settle {settled.length} of {open}
                </Button>
              ) : (
                <ActionButton tone="primary" action={accept} disabled={isOvertaken}>
                  {open > 0 ? `Accept, with ${plural(open, "dispute")} open` : "Accept"}
                </ActionButton>
              )}
            </div>
          </section>
        </>
      )}
    </>
  );
}

function Question({ id, name, purpose, question }: DraftView): ReactNode {
  const [text, setText] = useState("");
  const reply = useAction(
    (answer: string) => send("POST /drafts/{id}/reply", { subject: id, body: { answer } }),
    useGoOn(),
  );
  const decides = useSession().may("reviewer");
  return (
    <>
      <p className="lead lines">{purpose}</p>
      <div className="box warn">
        <h2>The author asks</h2>
        <p className="lines">{question}</p>
      </div>
      {decides && (
        <>
          <Form onSubmit={() => reply.start(text)}>
            <Field label="Your answer" kind="text" value={text} onChange={setText} required />
            <Trouble of={reply.answer} />
            <div className="buttons">
              <Button tone="primary" isBusy={reply.isBusy}>
                Answer
              </Button>
              <Button isBusy={reply.isBusy} onClick={() => reply.start("")}>
                Leave it to the author
              </Button>
            </div>
          </Form>
          <div>
            <Reject id={id} name={name} />
          </div>
        </>
      )}
    </>
  );
}

function Reject({ id, name }: { id: string; name: string }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <DialogButton
      label="Reject"
      confirm="Reject the draft"
      tone="danger"
      title={`Reject ${name}?`}
      field={{ label: "Reason", hint: "It goes on the audit list.", kind: "text" }}
      work={(reason) => send("POST /drafts/{id}/reject", { subject: id, body: { reason } })}
      after={({ ok }) => ok && navigate("/")}
    >
      The draft is deleted.
    </DialogButton>
  );
}
