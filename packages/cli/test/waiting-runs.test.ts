import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pass } from "#core";
import { toolkiln } from "../../../test/support/cli.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { crashable, NOTE } from "./runs-support.js";

const notesIn = (box) => readdirSync(join(box.workspace, "notes")).sort();

test("review lists a paused run, shows its stake, and answers one pause at a time", async () => {
  const box = testToolbox();
  const cli = (...args) => toolkiln(box, args);
  await save(box, "note", NOTE);
  const paused = await cli("run", "note", '{"names": ["a", "b"]}', "--durable");
  expect(paused.status).toBe(3);
  const [, first, runId] = /To decide on the run: toolkiln review ((\w+)_\w+)/.exec(paused.stderr);

  expect((await cli("review")).stdout).toMatch(
    new RegExp(
      `^RUN +STARTED +WHY IT WAITS\n${first} .+ For {"names":."a","b".}, note wants to write "notes/a"\n$`,
    ),
  );
  const { stdout } = await cli("review", first);
  expect(stdout).toContain('Request      {"names":["a","b"]}\n');
  expect(stdout).toContain("│ +Dear \\u001b[2Ja\n");
  expect(stdout).toContain(`add --yes or --reject to: toolkiln review ${first}\n`);
  expect((await cli("runs", first.slice(-8), "--resume")).stderr).toContain(`review ${first}`);
  expect((await cli("review", first, "--retry")).status).toBe(2);

  const again = await cli("review", first, "--yes", "--by", "ada", "--json");
  expect([again.status, notesIn(box)]).toEqual([3, ["a"]]);
  const second = again.json.error.details.id;
  expect((await cli("review", first, "--yes")).stderr).toContain("it has been answered already");
  expect((await cli("review", "--json")).json).toMatchObject({
    value: [],
    runs: [{ id: runId, pause: { id: second } }],
  });

  expect((await cli("review", second)).stdout).toContain("Done so far  writeFile notes/a\n");
  expect((await cli("review", second, "--yes", "--read-only")).status).toBe(2);
  const refused = await cli("review", second, "--reason", "too late", "--by", "bob");
  expect([refused.status, notesIn(box)]).toEqual([1, ["a"]]);
  expect(refused.stderr).toContain('"notes/b", and that was rejected');
  expect((await cli("audit")).stdout).toMatch(
    new RegExp(
      `bob +reject +note +run ${runId.slice(-8)}, std::write .+b: too late\n.+ada +approve +note`,
    ),
  );
});

test("after a crash, only --retry makes a change again", async () => {
  const { box, service, crash } = await crashable();
  const cli = (...args) => toolkiln(box, args);
  const pauseOf = async (id) => errorOf(await box.resumeRun(id, pass()), "paused").details.id;

  const read = await crash("GET");
  expect((await cli("review")).stdout).toMatch(new RegExp(`${read} .+ ask was interrupted\n`));
  expect(await cli("review", read, "--yes")).toMatchObject({ status: 0, stdout: "2\n" });

  const resumed = await cli("runs", await crash("POST"), "--resume", "--yes", "--json");
  expect(resumed.status).toBe(3);
  const { id, interrupt } = resumed.json.error.details;
  expect(interrupt.effect).toBe("std::uncertain");
  expect(await cli("review", id, "--yes")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("give --retry, --reply JSON or --reject"),
  });
  expect(okValue(await box.getRun(id))).toMatchObject({ status: "paused", pause: { id } });
  expect((await cli("review", id, "--reply", '{"text": "paid"}')).stdout).toBe("paid\n");
  expect(service.seen).toHaveLength(3);

  expect((await cli("review", await pauseOf(await crash("PUT")), "--retry")).stdout).toBe("5\n");
  const ended = await crash("DELETE");
  expect((await cli("review", ended, "--reject")).stdout).toBe(
    `✓ The run ${ended} of ask is ended.\n`,
  );
  expect(okValue(await box.getRun(ended)).status).toBe("cancelled");
  expect(service.seen.map(({ method }) => method).join(" ")).toBe("GET GET POST PUT PUT DELETE");
});

test("the paused rows of a batch go on at review, and --resume follows what became of them", async () => {
  const box = testToolbox();
  const cli = (...args) => toolkiln(box, args);
  await save(box, "note", NOTE);
  const rows = ["a", "b", "c"].map((name) => JSON.stringify({ names: [name] }));
  writeFileSync(join(box.workspace, "rows.jsonl"), rows.join("\n"));
  async function batch(...flags) {
    const ran = await cli("run", "note", "--jsonl", "rows.jsonl", "--durable", ...flags);
    const lines = ran.stdout.trim().split("\n");
    return { status: ran.status, stderr: ran.stderr, lines: lines.map((line) => JSON.parse(line)) };
  }

  const first = await batch();
  expect(first.status).toBe(3);
  expect(first.stderr).toContain("To decide on the paused rows: toolkiln review");
  const [a, b, c] = first.lines.map(({ error }) => error.details.id);
  expect((await cli("review", a, "--yes")).stdout).toBe("wrote a\n");
  expect((await cli("runs", b, "--cancel", "--json")).json).toEqual({ ok: true, value: null });

  const waiting = { skipped: true, error: { code: "paused", details: { id: c } } };
  const done = { ok: true, skipped: true, runId: first.lines[0].runId };
  expect(await batch("--resume", "--yes")).toMatchObject({
    status: 1,
    lines: [done, { error: { code: "uncertain" }, runId: first.lines[1].runId }, waiting],
  });
  expect(notesIn(box)).toEqual(["a"]);
  expect(await batch("--retry-uncertain", "--yes")).toMatchObject({
    status: 3,
    lines: [done, { value: "wrote b" }, waiting],
  });
  expect(notesIn(box)).toEqual(["a", "b"]);
});
