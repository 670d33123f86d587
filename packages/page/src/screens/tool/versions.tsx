import { type ReactNode, useState } from "react";
import { send } from "../../client.js";
import { useAction, useApi, useGoOn, useSession } from "../../hooks.js";
import { Source } from "../../parts/code.js";
import { Button } from "../../parts/controls.js";
import { Badge, When } from "../../parts/facts.js";
import { Loaded, Trouble } from "../../parts/states.js";

export function Versions({ name }: { name: string }): ReactNode {
  const fetched = useApi("GET /tools/{name}/versions", { subject: name });
  const [opened, setOpened] = useState<number>();
  const rollback = useAction(
    (version: number) => send("POST /tools/{name}/rollback", { subject: name, body: { version } }),
    useGoOn(),
  );
  const decides = useSession().may("reviewer");
  return (
    <Loaded from={fetched}>
      {(versions) => (
        <>
          {!versions.some(({ current }) => current) && (
            <p className="box warn">This tool was removed. A rollback brings it back.</p>
          )}
          <Trouble of={rollback.answer} />
          {versions
            .map(({ version, createdAt, current, source }, index) => {
              const isOpen = version === (opened ?? versions.at(-1)?.version);
              return (
                <div key={version} className="box">
                  <div className="heading">
                    <h2>Version {version}</h2>
                    {current && <Badge of="current" />}
                    <span className="hint">
                      <When time={createdAt} />
                    </span>
                    <div className="actions">
                      {!isOpen && (
                        <Button onClick={() => setOpened(version)}>Show version {version}</Button>
                      )}
                      {decides && !current && (
                        <Button isBusy={rollback.isBusy} onClick={() => rollback.start(version)}>
                          Roll back to {version}…
                        </Button>
                      )}
                    </div>
                  </div>
                  {isOpen && (
                    <Source
                      label="impl.ts"
                      source={source}
                      previous={versions[index - 1]?.source}
                    />
                  )}
                </div>
              );
            })
            .toReversed()}
        </>
      )}
    </Loaded>
  );
}
