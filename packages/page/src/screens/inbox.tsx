import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Waiting } from "#web/wire";
import { useSession } from "../hooks.js";
import { Badge, When } from "../parts/facts.js";
import { Screen, useInbox } from "../parts/screen.js";
import { Empty, Loaded } from "../parts/states.js";

const KINDS: Record<Waiting["kind"], { place: string; label: string; tone: string }> = {
  review: { place: "drafts", label: "To review", tone: "new" },
  question: { place: "drafts", label: "Question", tone: "new" },
  run: { place: "runs", label: "Paused run", tone: "paused" },
  author: { place: "drafts", label: "With its author", tone: "" },
  working: { place: "jobs", label: "Being designed", tone: "" },
  asking: { place: "jobs", label: "Asks you", tone: "new" },
  failed: { place: "jobs", label: "Design failed", tone: "failed" },
};

export function Inbox(): ReactNode {
  const { may } = useSession();
  return (
    <Screen title="Inbox">
      <Loaded from={useInbox()}>
        {(waiting) =>
          waiting.length > 0 ? (
            <ul className="rows">
              {waiting.map((one) => (
                <Row key={one.id} {...one} />
              ))}
            </ul>
          ) : (
            <Empty>
              <h2>Nothing is waiting</h2>
              <p>Drafts, authors’ questions and paused runs appear here as they come.</p>
              <p>
                <Link href="/tools">Browse the tools</Link>
                {may("reviewer") && (
                  <>
                    {" "}
                    or <Link href="/new">make a new one</Link>
                  </>
                )}
                .
              </p>
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Row({ kind, id, name, text, since }: Waiting): ReactNode {
  const { place, label, tone } = KINDS[kind];
  return (
    <li>
      <Link href={`/${place}/${id}`} className="row">
        <span className="heading">
          <strong>{name}</strong>
          <Badge of={tone}>{label}</Badge>
          <span className="actions hint">
            <When time={since} />
          </span>
        </span>
        <span className="gist">{text}</span>
      </Link>
    </li>
  );
}
