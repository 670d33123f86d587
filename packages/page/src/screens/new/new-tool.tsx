import { type ReactNode, useId, useState } from "react";
import { Link } from "wouter";
import type { Task } from "#web/wire";
import { send } from "../../client.js";
import { useAction, useGoOn, useKept, useSession } from "../../hooks.js";
import { Button, Field, Form } from "../../parts/controls.js";
import { Pre } from "../../parts/facts.js";
import { Screen, Tabs } from "../../parts/screen.js";
import { Trouble } from "../../parts/states.js";
import { casesFrom, Examples, type Typed } from "./examples.js";
import { NAME_HINT, Write } from "./write.js";

const MOST_SAMPLE_BYTES = 20 * 2 ** 20;

export function NewTool({ writes }: { writes: boolean }): ReactNode {
  const { hasModel } = useSession();
  return (
    <Screen title="New tool">
      <Tabs label="How" links={{ "/new": "Describe it", "/new/write": "Write it" }} />
      {writes ? <Write /> : hasModel ? <Describe /> : <NoModel />}
    </Screen>
  );
}

function NoModel(): ReactNode {
  return (
    <div className="box">
      <h2>No model is set</h2>
      <p>
        To have a model write a tool, start the server with a model’s name and its provider’s key:
      </p>
      <Pre>{"export TOOLKILN_MODEL=<model> OPENAI_API_KEY=<key>\ntoolkiln ui"}</Pre>
      <p>
        For Anthropic, Google, OpenRouter or Ollama, see docs/models.md in the package. In a server
        of your own, give <code>model</code> to <code>openToolbox</code>.
      </p>
      <p>
        You need no model to <Link href="/new/write">write a tool yourself</Link>.
      </p>
    </div>
  );
}

/** What was typed stays after it is sent, as a design that fails is begun again from here. */
function Describe(): ReactNode {
  const [task, setTask] = useKept("task", {
    name: "",
    purpose: "",
    request: "",
    rows: [] as Typed[],
  });
  const [files, setFiles] = useState<File[]>([]);
  const { name, purpose, request, rows } = task;
  const design = useAction(async () => {
    const evidence = { examples: casesFrom(rows), samples: await samplesFrom(files) };
    const body = { name: name.trim(), purpose, request: request.trim() || undefined, ...evidence };
    return send("POST /designs", { body });
  }, useGoOn());
  const id = useId();
  return (
    <Form onSubmit={() => design.start()}>
      <Field
        label="Name"
        hint={NAME_HINT}
        value={name}
        onChange={(name) => setTask({ ...task, name })}
        required
      />
      <Field
        label="Purpose"
        hint="What should it do? Say what a colleague would need to know: units, edge cases, addresses."
        kind="text"
        value={purpose}
        onChange={(purpose) => setTask({ ...task, purpose })}
        required
      />
      <Field
        label="Request type"
        hint="Optional, in TypeScript, such as { title: string }. Left blank, the author proposes one."
        kind="code"
        value={request}
        onChange={(request) => setTask({ ...task, request })}
      />
      <Examples rows={rows} onChange={(rows) => setTask({ ...task, rows })} />
      <div className="field">
        <label htmlFor={id}>Sample files</label>
        <p className="hint">
          Up to five. The model is sent the start of each, and the draft is run on the whole.
        </p>
        <input
          id={id}
          type="file"
          multiple
          onChange={({ target }) => setFiles([...(target.files ?? [])])}
        />
      </div>
      <Trouble of={design.answer} />
      <div>
        <Button tone="primary" isBusy={design.isBusy}>
          Design it
        </Button>
      </div>
    </Form>
  );
}

function samplesFrom(files: File[]): Promise<Task["samples"]> {
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_SAMPLE_BYTES)
    throw new Error("The sample files are over 20 MB together. Give a part of them.");
  const read = (file: File): Promise<{ name: string; base64: string }> =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () =>
        resolve({ name: file.name, base64: String(reader.result).replace(/^.*,|^data:$/, "") });
      reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
      reader.readAsDataURL(file);
    });
  return Promise.all(files.map(read));
}
