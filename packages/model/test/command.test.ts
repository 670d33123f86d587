import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { commandModel } from "#model";
import { callOf, errorOf, PRICE } from "./support.js";

const node = (script: string, ...args: string[]) =>
  commandModel([process.execPath, "-e", script, "--", ...args]);
const ECHO = "process.stdin.pipe(process.stdout)";

/** A script that starts a child, which holds a connection to us for as long as it lives. */
async function withChild(onceConnected: string) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const child = `require("net").connect(${server.address().port}, "127.0.0.1", () => process.send(1))`;
  const script = `require("child_process")
    .spawn(process.execPath, ["-e", ${JSON.stringify(child)}], { stdio: [0, 1, 2, "ipc"] })
    .on("message", () => { ${onceConnected} })`;
  const connected = once(server, "connection").then(([socket]) => {
    onTestFinished(() => void socket.destroy());
    return socket.resume();
  });
  return {
    script,
    model: node(script),
    connected,
    ended: connected.then((socket) => once(socket, "close")),
  };
}

test("is free, named for its program, and kept from tools, unless told otherwise", () => {
  expect(commandModel(["/opt/my tools/llm"])).toMatchObject({
    name: "llm",
    price: { input: 0, output: 0 },
    servesTools: false,
  });
  const options = { name: "mine", price: PRICE, servesTools: true };
  expect(commandModel(["llm"], options)).toMatchObject(options);
});

test.each([[[]], [[""]], ["llm -m x"], [["llm", 7]], [["llm", "a\0"]]])(
  "refuses the command %j",
  async (argv) => {
    expect(await errorOf(() => commandModel(argv))).toMatchObject({
      code: "invalid_argument",
      details: { argument: "argv" },
    });
  },
);

test("writes the prompt to stdin, and labels the turns of a dialogue", async () => {
  const long = "Привет 👋".repeat(50_000);
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: long },
  ];
  expect((await node(ECHO).complete(callOf({ messages }))).text).toBe(`Be brief.\n\n${long}`);
  const dialogue = ["user", "assistant", "user"].map((role, i) => ({ role, content: `${i}` }));
  expect((await node(ECHO).complete(callOf({ messages: dialogue }))).text).toBe(
    "[user]\n0\n\n[assistant]\n1\n\n[user]\n2",
  );
});

test("passes arguments as they are, and drops a BOM and thinking from the reply", async () => {
  const args = ["two words", "$HOME", "a;b", "*", '"'];
  const model = node(
    'console.log("\\uFEFF<think>Hmm</think>" + JSON.stringify(process.argv.slice(1)))',
    ...args,
  );
  expect(JSON.parse((await model.complete(callOf())).text)).toEqual(args);
});

test.each([
  [
    'console.error("noise".repeat(9999), "\\x1b[31mNot logged in\\x07"); process.exitCode = 3',
    /code 3\..*\n.{900,1000}Not logged in$/,
  ],
  ['console.error("No quota")', /printed nothing.*\nNo quota$/],
  ['process.kill(process.pid, "SIGTERM")', /ended with SIGTERM/],
  ['(function more() { process.stdout.write("x".repeat(2 ** 20), more) })()', /over 32 MB/],
])("explains a failure, even with the prompt unread (%#)", async (script, message) => {
  const messages = [{ role: "user", content: "x".repeat(1_000_000) }];
  expect(await errorOf(node(script).complete(callOf({ messages })))).toMatchObject({
    code: "model_error",
    message: expect.stringMatching(message),
  });
});

test("says when the program is missing", async () => {
  const { message } = await errorOf(commandModel(["toolkiln-no-such-program"]).complete(callOf()));
  expect(message).toContain("toolkiln-no-such-program was not found");
});

test("an abort ends the program's children too", async () => {
  const { model, connected, ended } = await withChild("");
  const stop = new AbortController();
  const outcome = errorOf(model.complete(callOf({ signal: stop.signal })));
  await connected;
  stop.abort();
  expect((await outcome).code).toBe("aborted");
  await ended;
});

test("a child that the program leaves behind neither holds up the reply nor lives on", async () => {
  const { model, ended } = await withChild('process.stdout.write("Done", () => process.exit())');
  expect((await model.complete(callOf())).text).toBe("Done");
  await ended;
});

/** A host that waits for a model's reply. `setUp` may use `stop`, which aborts the call. */
function startHost(script: string, setUp = "") {
  const program = `import { commandModel } from "./dist/main.js";
    const stop = new AbortController();
    ${setUp};
    await commandModel([process.execPath, "-e", ${JSON.stringify(script)}])
      .complete({ messages: [], signal: stop.signal })
      .catch(({ code }) => { process.exitCode = code === "aborted" ? 7 : 1; });`;
  return spawn(process.execPath, ["--input-type=module", "-e", program]);
}

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s ends the program with its host", async (signal) => {
  const { script, connected, ended } = await withChild("");
  const host = startHost(script);
  await connected;
  host.kill(signal);
  expect(await once(host, "exit")).toEqual([null, signal]);
  await ended;
});

test("a host that listens once for a signal lives to end in its own way", async () => {
  const { script, connected, ended } = await withChild("");
  const host = startHost(script, 'process.once("SIGINT", () => stop.abort())');
  await connected;
  host.kill("SIGINT");
  expect(await once(host, "exit")).toEqual([7, null]);
  await ended;
});
