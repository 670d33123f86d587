import { lazy, type ReactNode, useState } from "react";
import type { Json, JsonSchema } from "#core";
import { parsedRoundingFault } from "#core/portable";
import { failure, parseTyped } from "../client.js";
import { useKept } from "../hooks.js";
import { Button, Field, Form, Toggle } from "./controls.js";
import { Boundary, Trouble } from "./states.js";

const SchemaFields = lazy(() => import("./schema-fields.js"));

interface Props {
  /** Without one, only JSON can be typed. */
  schema?: JsonSchema;
  example?: Json;
  /** What was typed is kept under this name, for when the person comes back. */
  keptAs: string;
  label: string;
  isBusy: boolean;
  onSubmit(request: Json): void;
}

/** A tool's request, as a form or as JSON. The server is what validates it. */
export function RequestForm({
  schema,
  example,
  keptAs,
  label,
  isBusy,
  onSubmit,
}: Props): ReactNode {
  const isForm = schema && (schema.type === "object" || "anyOf" in schema);
  const [value, setValue] = useKept(`${keptAs} form`, example);
  const [text, setText] = useKept(`${keptAs} text`, isForm ? undefined : spell(example));
  const [fault, setFault] = useState<string>();

  function withRequest(use: (request: Json) => void): void {
    try {
      const rounded = text === undefined && parsedRoundingFault(value);
      if (rounded) throw new Error(`The request ${rounded}.`);
      use(text === undefined ? (value ?? {}) : parseTyped(text, "The request"));
      setFault(undefined);
    } catch (thrown) {
      setFault((thrown as Error).message);
    }
  }

  function show(view: "form" | "json"): void {
    if (view === "json") setText(text ?? spell(value));
    else
      withRequest((request) => {
        setValue(request);
        setText(undefined);
      });
  }

  return (
    <Form noValidate onSubmit={() => withRequest(onSubmit)}>
      {isForm && text === undefined ? (
        <Boundary instead="No form can be made for this request. Type it as JSON.">
          <SchemaFields schema={schema} value={value} onChange={setValue} />
        </Boundary>
      ) : (
        <Field label="Request, as JSON" kind="code" value={text ?? ""} onChange={setText} />
      )}
      <Trouble of={fault ? failure(fault) : undefined} />
      <div className="heading">
        <Button tone="primary" isBusy={isBusy}>
          {label}
        </Button>
        <div className="actions">
          {isForm && (
            <Toggle
              label="Request as"
              options={{ form: "Form", json: "JSON" }}
              value={text === undefined ? "form" : "json"}
              onChange={show}
            />
          )}
        </div>
      </div>
    </Form>
  );
}

function spell(value: Json = {}): string {
  return JSON.stringify(value, null, 2);
}
