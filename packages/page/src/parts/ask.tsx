import type { ReactNode } from "react";
import { send } from "../client.js";
import { useAction } from "../hooks.js";
import { Button } from "./controls.js";
import { Trouble } from "./states.js";

interface Props {
  job: string;
  ask: string;
  yes: string;
  no: string;
}

/** The two answers to what a job is asking. */
export function AskButtons({ job, ask, yes, no }: Props): ReactNode {
  const { start, isBusy, answer } = useAction((approve: boolean) =>
    send("POST /jobs/{id}/answer", { subject: job, body: { ask, approve } }),
  );
  return (
    <>
      <Trouble of={answer} />
      <div className="actions">
        <Button isBusy={isBusy} onClick={() => start(false)}>
          {no}
        </Button>
        <Button isBusy={isBusy} tone="primary" onClick={() => start(true)}>
          {yes}
        </Button>
      </div>
    </>
  );
}
