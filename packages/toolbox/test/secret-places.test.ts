import { describe, expect, test } from "vitest";
import { describePermissions } from "#capabilities";
import { approve, reject } from "#toolkiln";
import { allText, startService } from "../../../test/support/service.js";
import {
  errorOf,
  okValue,
  on,
  recorder,
  save,
  testToolbox,
} from "../../../test/support/toolbox.js";
import { MARK, opening, probe, sourceOf, VALUE } from "./secret-support.js";

const lineFor = (place) => `secretsIn: { KEY: ["${place}"] }`;
const startEcho = () => startService(({ url, body }) => url + body);

describe("the permission", () => {
  const HOLD = 'return secret("KEY").length;';
  const tool = (places) => ({
    name: "probe",
    purpose: "Hold a secret.",
    source: sourceOf(opening(places, "x.test"), HOLD),
  });

  test("a new place is an added permission, in words, and can wait for a review", async () => {
    const box = testToolbox({ onInterrupt: [] });
    okValue(await box.writeTool({ ...tool(["url"]), onInterrupt: () => approve() }));
    const wider = { ...tool(["url", "body", "signature", "program"]), replace: true };
    const { id, interrupt } = errorOf(await box.writeTool(wider), "paused").details;
    okValue(await box.resumeDraft(id, approve()));
    const { permissions, changes } = interrupt.data;
    const added = changes.addedPermissions;
    expect(added).toEqual({ secretsIn: { KEY: ["body", "signature", "program"] } });
    expect(describePermissions(permissions, added).slice(-4)).toEqual([
      { added: false, text: expect.stringMatching(/secret KEY in the path.*whole address/) },
      { added: true, text: expect.stringContaining("secret KEY in the body") },
      { added: true, text: expect.stringContaining("Sign anything with the secret KEY") },
      { added: true, text: expect.stringMatching(/secret KEY to the programs.*disclose/) },
    ]);
  });

  test("allow bounds it, at the check and at a run", async () => {
    const box = testToolbox({ secrets: { KEY: VALUE } });
    const allow = opening(["url"], "x.test");
    const refused = await box.writeTool({ ...tool(["body"]), allow });
    expect(JSON.stringify(errorOf(refused, "check_failed"))).toContain("secretsIn");
    okValue(await box.writeTool(tool(["body"])));
    errorOf(await box.runTool("probe", {}, { allow }), "denied");
    okValue(await box.runTool("probe", {}, { allow: opening(["url", "body"], "x.test") }));
  });

  test.each([
    [{ KEY: ["header"] }, "permissions.secretsIn.KEY[0] must be one of"],
    [
      { OTHER: ["body"] },
      'permissions.secretsIn names "OTHER", which is not in `secrets`. Add it there',
    ],
  ])("%j fails the check", async (secretsIn, words) => {
    const source = sourceOf({ secrets: { KEY: [] }, secretsIn }, HOLD);
    const error = errorOf(await testToolbox().checkTool({ source }), "check_failed");
    expect(error.message).toContain(words);
  });

  test("no place is a file, and a note says so", async () => {
    const body = 'await writeFile("out.txt", secret("KEY")); return null;';
    const { run, box, notes } = await probe({ ...opening(["body"]), write: ["out.txt"] }, body);
    okValue(await run());
    expect(allText(box.workspace)).toMatch(/^toolkiln-secret-\w+$/);
    expect(notes()).toContain("the secret KEY in a file, where it always stays a placeholder");
  });

  test("lookups get the call's context", async () => {
    const box = testToolbox({
      secrets: (name, { context }) => context.secrets[name],
      env: async (name, { context }) => context.env[name],
    });
    const service = await startService();
    const source = `import { env, secret } from "std:env";
      export type Request = {};
      export const permissions = ${JSON.stringify({ ...opening([], service.host), env: ["AREA"] })};
      export const run = async (_: Request) =>
        (await fetch(\`${service.url}/\${env("AREA")}?key=\${secret("KEY")}\`)).ok;`;
    await save(box, "probe", source);
    const context = { secrets: { KEY: MARK }, env: { AREA: "eu" } };
    okValue(await box.runTool("probe", {}, { context }));
    expect(service.paths()).toEqual([`GET /eu?key=${MARK}`]);
  });
});

describe('"url"', () => {
  const GET = 'return (await fetch(url + secret("KEY") + text)).text();';

  test("a token stays one segment of a path", async () => {
    const service = await startEcho();
    const { run } = await probe(opening(["url"], service.host), GET, `12:${MARK}/../?`);
    const echo = okValue(await run({ url: `${service.url}/bot`, text: "/send?a=1" }));
    expect(service.paths()).toEqual([`GET /bot12:${MARK}%2F..%2F%3F/send?a=1`]);
    expect(echo).toMatch(/^\/bottoolkiln-secret-\w+\/send\?a=1$/);
  });

  test("an address can be added to, and only its host is ever seen", async () => {
    const service = await startEcho();
    const address = `${service.url}/hooks/${MARK}?sig=${MARK}2`;
    const { run, box, events } = await probe(opening(["url"], service.host), GET, address);
    const onInterrupt = recorder();
    const outcomes = [];
    for (const text of ["/more", "?wait=1", "&wait=1"])
      outcomes.push(okValue(await run({ text }, { onInterrupt })));
    expect(service.seen.map(({ url }) => url.replaceAll(MARK, "M"))).toEqual([
      "/hooks/M/more?sig=M2",
      "/hooks/M?sig=M2&wait=1",
      "/hooks/M?sig=M2&wait=1",
    ]);
    expect(onInterrupt.dataOf("std::fetch")[0].host).toBe(service.host);
    outcomes.push(errorOf(await run({}, { onInterrupt: on("std::fetch", reject()) }), "denied"));
    const told = JSON.stringify([outcomes, events, onInterrupt.seen]);
    expect(told + allText(box.home)).not.toContain(MARK);
  });

  test("an id or a date in an address leaves replies whole, and a fragment is dropped", async () => {
    const reply = { project: 12345678, day: "2016-06-01" };
    const service = await startService(() => JSON.stringify({ ...reply, token: MARK }));
    const body = 'return [secret("KEY"), await (await fetch(secret("KEY"))).json()];';
    const address = `${service.url}/projects/12345678?version=2016-06-01&token=${MARK}`;
    const { run } = await probe(opening(["url"], service.host), body, address);
    const token = expect.stringMatching(/^toolkiln-secret-/);
    expect(okValue(await run())[1]).toEqual({ ...reply, token });

    const secrets = { KEY: `${service.url}/#${MARK}` };
    expect(okValue(await run({}, { secrets }))[0]).toBe(`${service.url}/`);
  });

  test("an address on a host that is not the secret's is refused", async () => {
    const [own, other] = [await startService(), await startService()];
    const permissions = { ...opening(["url"], own.host), net: [own.host, other.host] };
    const { run } = await probe(permissions, GET, `${other.url}/${MARK}`);
    const { message } = errorOf(await run(), "denied");
    expect(message).toContain(other.host);
    expect(message).not.toContain(MARK);
    expect(other.seen).toEqual([]);
  });

  test("when it is closed, the line to add is named", async () => {
    const service = await startService();
    const { run, notes } = await probe(opening([], service.host), GET, `${service.url}/${MARK}`);
    expect(errorOf(await run({ url: `${service.url}/` }), "denied").message).toContain(
      lineFor("url"),
    );
    errorOf(await run(), "tool_error");
    expect(notes()).toContain(lineFor("url"));
    expect(service.seen).toEqual([]);
  });

  test.each([
    ["an address", {}, "https://x.test/*"],
    ["a token", { url: "https://x.test/bot", text: "/send" }, "https://x.test/bot*KEY*/send"],
  ])("a sealed case takes it for %s", async (_, request, url) => {
    const given = { fetch: [{ url, reply: { text: "ok" } }] };
    const source = sourceOf(opening(["url"], "x.test"), GET);
    const examples = [{ request, given, expected: "ok" }];
    expect(okValue(await testToolbox().checkTool({ source, examples })).tests.passed).toBe(1);
  });
});

describe('"body"', () => {
  const POST = `const body = text.replace("?", secret("KEY"));
    return (await fetch(url, { method: "POST", headers: { "content-type": type }, body })).text();`;
  const plain = (url) => ({ url, type: "text/plain", text: "?" });

  test("it is escaped to suit the content type, and hidden in an echo", async () => {
    const { host, url, seen } = await startEcho();
    const { run, box } = await probe(opening(["body"], host), POST);
    for (const [type, text, read] of [
      ["application/json; charset=utf-8", '{"a":"?"}', (body) => JSON.parse(body).a],
      ["text/plain", '{"a":"?"}', (body) => JSON.parse(body).a],
      [
        "application/x-www-form-urlencoded",
        "a=?&b=1",
        (body) => new URLSearchParams(body).get("a"),
      ],
      ["text/xml", "?", (body) => body.replace(/&#(\d+);/g, (_, n) => String.fromCharCode(n))],
      ["text/plain", "?", (body) => body],
    ]) {
      expect(okValue(await run({ url, type, text }))).toContain("toolkiln-secret-");
      expect(read(seen.at(-1).body)).toBe(VALUE);
    }
    expect(allText(box.home)).not.toContain(MARK);
  });

  test("it is hidden in each way that HTML escapers write it", async () => {
    const spellings = ["&apos;+=", "&#039;+=", "&#x27;+&#x3D;", "&#39;&#43;="];
    const { host, url } = await startService(() => spellings.map((end) => MARK + end).join(" "));
    const { run } = await probe(opening(["body"], host), POST, `${MARK}'+=`);
    expect(okValue(await run(plain(url)))).toMatch(/^(toolkiln-secret-\w+ ?){4}$/);
  });

  test("it follows a redirect within its origin, and none to another", async () => {
    const other = await startService();
    const own = await startService(({ url }) => ({
      status: 307,
      headers: { location: url === "/" ? "/next" : other.url },
    }));
    const { run, notes } = await probe(opening(["body"], own.host, other.host), POST);
    okValue(await run(plain(own.url)));
    expect(own.seen.map(({ body }) => body)).toEqual([VALUE, VALUE]);
    expect(other.seen[0].body).toMatch(/^toolkiln-secret-\w+$/);
    expect(notes()).toContain("redirected to another origin");
  });

  test("a kept upload loses a token that is among its bytes", async () => {
    const { host, url } = await startService(() => "issued-token");
    const body = `const form = new FormData();
      form.set("token", await (await fetch(url)).text());
      form.set("file", new Blob([Uint8Array.of(255)]));
      return (await fetch(url, { method: "POST", body: form })).status;`;
    const { run, box } = await probe({ net: [host] }, body);
    const kept = okValue(await box.keepRun((await run({ url })).runId));
    const shared = JSON.stringify(kept) + atob(kept.does.fetch[0].base64);
    expect(shared).not.toContain("issued-token");
  });

  test("it goes to no host but the secret's", async () => {
    const { host, url, seen } = await startService();
    const { run } = await probe({ ...opening(["body"], "x.test"), net: [host, "x.test"] }, POST);
    errorOf(await run(plain(url)), "denied");
    expect(seen).toEqual([]);
  });

  test.each([
    [[], "text/plain", lineFor("body")],
    [["body"], "application/octet-stream", "another content-type"],
  ])("with %j and %s it stays a placeholder, with a note", async (places, type, note) => {
    const { host, url, seen } = await startService();
    const { run, notes } = await probe(opening(places, host), POST);
    okValue(await run({ ...plain(url), type }));
    expect(seen[0].body).toMatch(/^toolkiln-secret-\w+$/);
    expect(notes()).toContain(note);
  });
});

describe('"program"', () => {
  const node = (places) => ({ ...opening(places), exec: ["node"] });
  const running = (options) => `return exec("node", ["-p", text, ...args], ${options});`;
  const GIVE = 'env: { KEY: secret("KEY") }';

  test("the program gets the value, and the tool none of its echoes", async () => {
    const { run, box } = await probe(node(["program"]), running(`{ ${GIVE} }`));
    const onInterrupt = recorder();
    const text =
      "console.error(process.env.KEY), process.env.KEY.length + JSON.stringify(process.env.KEY)";
    const { stdout, stderr } = okValue(await run({ text }, { onInterrupt }));
    expect(stdout).toBe(`${VALUE.length}"${stderr.trim()}"\n`);
    expect(stderr).toMatch(/^toolkiln-secret-\w+\n$/);
    expect(onInterrupt.dataOf("std::exec")).toMatchObject([{ secrets: ["KEY"] }]);
    expect(allText(box.home)).not.toContain(MARK);
  });

  test("output that is cut inside the value shows none of it", async () => {
    const { run } = await probe(node(["program"]), running(`{ ${GIVE}, maxOutput: 8 }`));
    const result = okValue(await run({ text: "process.env.KEY" }));
    expect(result).toMatchObject({ stdout: "toolkiln", truncated: true });
  });

  test.each(['{ OTHER: secret("KEY") }', '{ KEY: "mine" }', '{ KEY: secret("KEY") + "x" }'])(
    "env: %s is refused",
    async (env) => {
      const { run } = await probe(node(["program"]), running(`{ env: ${env} }`));
      expect(errorOf(await run({ text: "1" }), "denied").message).toContain("under its own name");
    },
  );

  test("when it is closed, the line to add is named", async () => {
    const released = await probe(node([]), running(`{ ${GIVE} }`));
    expect(okValue(await released.run({ text: "process.env.KEY" })).stdout).toBe("undefined\n");
    expect(released.notes()).toContain(lineFor("program"));

    const { run } = await probe(node(["signature"]), running(`{ ${GIVE} }`));
    expect(errorOf(await run({ text: "1" }), "denied").message).toContain('"signature","program"');
  });
});

test("a run that throws has its notes in its error and record, and is replayed and kept as it was", async () => {
  const { host, url } = await startService();
  const body = `await fetch(url, { method: "POST", body: secret("KEY") }); throw new Error("Refused");`;
  const { run, box, notes } = await probe(opening([], host), body);
  const ran = await run({ url });
  const { message } = errorOf(ran, "tool_error");
  expect(notes()).toContain(lineFor("body"));
  expect(message.split("\n")[1]).toBe(`Toolkiln noted: ${notes()}`);
  expect(okValue(await box.getRun(ran.runId)).error.message).toBe(message);
  expect((await box.replayRun(ran.runId)).error).toEqual(ran.error);
  okValue(await box.keepRun(ran.runId));
  expect(okValue(await box.testTool("probe")).cases).toMatchObject([{ throws: "Refused" }]);
});
