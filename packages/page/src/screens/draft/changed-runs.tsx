import type { ReactNode } from "react";
import { Link } from "wouter";
import { excerpt, plural } from "#core/portable";
import { useApi, useSession } from "../../hooks.js";
import { Table } from "../../parts/facts.js";
import { Loaded } from "../../parts/states.js";

export function ChangedRuns({ id, count }: { id: string; count: number }): ReactNode {
  return (
    <div className="box warn">
      <h2>{plural(count, "recorded run")} would go differently</h2>
      {useSession().may("reviewer") && <Replays id={id} />}
    </div>
  );
}

function Replays({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useApi("GET /drafts/{id}/changed-runs", { subject: id })}>
      {(runs) => (
        <Table label="Changed runs" head={["Request", "Was", "Now"]}>
          {runs.map(({ id, request, was, now }) => (
            <tr key={id}>
              <td>
                <Link href={`/runs/${id}`}>{excerpt(request, 300)}</Link>
              </td>
              <td>{was}</td>
              <td>{now}</td>
            </tr>
          ))}
        </Table>
      )}
    </Loaded>
  );
}
