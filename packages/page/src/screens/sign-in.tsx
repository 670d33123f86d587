import { type ReactNode, useState } from "react";
import { signIn } from "../client.js";
import { Button, Field, Form } from "../parts/controls.js";

export function SignIn(): ReactNode {
  const [given, setGiven] = useState("");
  const submit = (): void => {
    signIn(given.trim());
    location.reload();
  };
  return (
    <Form onSubmit={submit}>
      <h1>Sign in to Toolkiln</h1>
      <p>
        This browser has no token that the server takes. If this page is part of a site of yours,
        sign in there.
      </p>
      <Field
        label="Token"
        hint="Paste the address that the server printed when it started, or the value of TOOLKILN_UI_TOKEN. An MCP server prints it in its client’s log."
        value={given}
        onChange={setGiven}
        required
      />
      <div>
        <Button tone="primary">Sign in</Button>
      </div>
    </Form>
  );
}
