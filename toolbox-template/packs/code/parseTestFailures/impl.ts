export type Request = {
  /** What vitest, jest, pytest or go test printed, from both stdout and stderr. */
  output: string;
  /**
   * The most failures to give. Default: 25.
   * @minimum 1
   * @integer
   */
  limit?: number;
};

type Failure = {
  runner: "vitest" | "jest" | "pytest" | "go";
  /** `null` for a failure outside any test, such as a file that does not load or build. */
  test: string | null;
  /** Go's package, as go often names a file without its folder. */
  package?: string;
  file: string | null;
  line: number | null;
  /** Where the error arose, as "file:line", if that is in another of the project's files. */
  origin?: string;
  message: string;
};

type Result = { total: number; note?: string; failures: Failure[] };
type Place = { file: string; line: number };

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes start with an escape
const TERMINAL_CODES = /^\uFEFF|\u001b\[[\d;?]*[A-Za-z]/g;
const LIBRARY = /node_modules|site-packages|dist-packages|[\\/]lib[\\/]python|^node:|^</;
const LONGEST = 600;

/**
 * Picks the failures out of the output of vitest, jest, pytest or go test: each one's test, file,
 * line and message. It tells the runner by itself, and runs nothing: to run tests, use runCommand.
 * Files that fail to load or build, and panics, count too. Give the usual text output, not JSON.
 *
 * Example: { "output": "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 2, want 3\n" }
 */
export function run({ output, limit = 25 }: Request): Result {
  const plain = output.replace(TERMINAL_CODES, "").split(/\r\n?|\n/);
  const lines = plain.map((line) => line.slice(0, LONGEST + 1).trimEnd());
  const found = [vitest, jest, pytest, go].flatMap((parse) => parse(lines));
  // Jest prints each failure again at the end of a long run.
  const all = [...new Map(found.map((failure) => [JSON.stringify(failure), failure])).values()];
  const result = { total: all.length, failures: all.slice(0, limit) };
  if (all.length > limit) return { note: "There are more. Raise limit.", ...result };
  if (all.length > 0) return result;
  return { note: "No failure was recognised. Go by the runner's exit code.", ...result };
}

function vitest(lines: string[]): Failure[] {
  const heading =
    /^ ?FAIL {2}(?:\|.+?\| | \S+ {2})?(.+?)(?: > (.+)| \[ .+ \])$|^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯/;
  const parts = sections(lines, heading);
  // Tests with the same error are listed one under another, above one copy of it.
  for (let at = parts.length - 2; at >= 0; at--) {
    if (parts[at].body.length === 0) parts[at].body = parts[at + 1].body;
  }
  return parts.map(({ match: [, file, test], body }) => {
    const report = until(body, /^⎯/);
    const stack = places(report, /^ ❯ (.+):(\d+):\d+$|^ +File: \/?(.+):(\d+):\d+$/).map((place) => {
      const isOwn = file && place.file.endsWith(file);
      // A function's name may stand before the path.
      return { ...place, file: isOwn ? file : place.file.replace(/^[^\s/]+ /, "") };
    });
    return failure("vitest", test, file, stack, until(report, /^ ❯ |^ +File: /));
  });
}

function jest(lines: string[]): Failure[] {
  return sections(lines, /^ ?(FAIL|PASS) +(.+?)(?: \(\d.*\))?$/).flatMap((suite) => {
    if (suite.match[1] === "PASS") return [];
    return sections(suite.body, /^ {2}● (.+)/).flatMap(({ match: [, title], body }) => {
      if (title === "Console") return [];
      const indented = until(body, /^\S/).map((line) => line.slice(4));
      const report = indented.slice(indented.indexOf("Details:") + 1);
      const stack = places(
        report,
        /^ +at (?:.*? \()?(.+):(\d+):\d+\)?$|^SyntaxError: (.+?): .* \((\d+):\d+\)$/,
      );
      // A project's name may stand before the path.
      const named = suite.match[2];
      const file = stack.find((place) => named.endsWith(` ${place.file}`))?.file ?? named;
      const test = title === "Test suite failed to run" ? undefined : title.replaceAll("›", ">");
      return failure("jest", test, file, stack, until(report, /^>? *\d+ \||^ +at /));
    });
  });
}

function pytest(lines: string[]): Failure[] {
  const reports = sections(lines, /^=+ (.+) =+$/)
    .filter(({ match }) => /^(FAILURES|ERRORS)$/.test(match[1]))
    .flatMap(({ body }) => sections(body, /^_+ (?![_ ]+$)(?:ERROR at \w+ of )?(.+) _+$/));
  const listed = lines.flatMap((line) => {
    const [, file, test, message = ""] =
      /^(?:FAILED|ERROR) (.+?\.py)(?:::([^\s[]+(?:\[.*?\])?))?(?: - (.*))?$/.exec(line) ?? [];
    return file ? [{ file, test, message }] : [];
  });

  const detailed = reports.map(({ match: [, title], body }) => {
    const collected = /^ERROR collecting (.+)/.exec(title)?.[1];
    const test = collected ? undefined : title.replace(/^[^[]+/, (id) => id.replaceAll(".", "::"));
    // Of chained exceptions, the last is the one that failed the test.
    const chain = until(body, /^-+ Captured /);
    const report = chain.slice(chain.findLastIndex((line) => /^\w.* exception.*:$/.test(line)) + 1);
    const stack = places(
      report,
      /^E +File "(.+)", line (\d+)$|^(?!E {2})([^\s>].*?):(\d+)(?::.*)?$/,
    );
    const at = listed.findIndex((one) => one.test === test && (test || one.file === collected));
    const [entry] = at < 0 ? [] : listed.splice(at, 1);
    const errors = report.filter((line) => /^E( |$)/.test(line)).map((line) => line.slice(1));
    const indent = Math.min(...errors.filter(Boolean).map((line) => line.search(/\S/)));
    const message = errors.length > 0 ? errors.map((line) => line.slice(indent)) : report;
    const file = collected ?? entry?.file ?? stack[0]?.file;
    return failure("pytest", test, file, stack.reverse(), message);
  });
  const brief = listed.map(({ test, file, message }) =>
    failure("pytest", test, file, [], [message]),
  );
  return [...detailed, ...brief];
}

function go(lines: string[]): Failure[] {
  const unbuilt = sections(lines, /^# \[?([^\s\]]+)/).flatMap(({ match, body }) =>
    sections(until(body, /^(FAIL|ok|---|===)\s/), /^(?:vet: )?(.+\.go):(\d+):\d+: (.+)/).map(
      ({ match: [, file, line, text], body }) => {
        const message = [text, ...until(body, /^\S/)];
        return {
          ...failure("go", undefined, file, [{ file, line: +line }], message),
          package: match[1],
        };
      },
    ),
  );
  // A package's verdict comes after its tests' output.
  const packages = sections([...lines, "ok\t"].reverse(), /^(?:FAIL|ok *)\t(\S*)/).reverse();
  return [
    ...unbuilt,
    ...packages.flatMap(({ match, body }) => goPackage(body.reverse(), match[1])),
  ];
}

function goPackage(lines: string[], name: string): Failure[] {
  const before = until(lines, /^(panic|fatal error): /);
  const logs = new Map<string, string[]>();
  const failed = new Set<string>();
  for (const { match, body } of sections(before, /^(?:=== [A-Z]+| *--- ([A-Z]+):) +(\S+)/)) {
    const logged = body.filter((line) => /^\s/.test(line)).map((line) => line.trim());
    logs.set(match[2], (logs.get(match[2]) ?? []).concat(logged));
    if (match[1] === "FAIL") failed.add(match[2]);
  }
  const names = [...failed];
  const failures = names.flatMap((test, at) => {
    const log = logs.get(test) ?? [];
    if (log.length === 0 && names[at + 1]?.startsWith(`${test}/`)) return [];
    const stack = places(log, /^(.+?\.go):(\d+):/).reverse();
    return failure(
      "go",
      test,
      undefined,
      stack,
      log.map((line) => line.replace(/^.+?\.go:\d+: ?/, "")),
    );
  });

  const crash = lines.slice(before.length);
  if (crash.some((line) => line.startsWith("goroutine "))) {
    // Each frame is a function's name, then its place. Those of other modules are left out.
    const own = crash.filter((_, at) => crash[at - 1]?.startsWith(name.split("/")[0]));
    const stack = places(own, /^\t(.+\.go):(\d+)/);
    const file = stack.find((place) => place.file.endsWith("_test.go"))?.file;
    // A test's own panic follows its FAIL line. A timeout names the test that was running.
    const test = /\[recovered/.test(crash[0])
      ? failures.pop()?.test
      : /^\t\t(\S+) \(/.exec(crash[2])?.[1];
    failures.push(failure("go", test ?? undefined, file, stack, until(crash, /^$/)));
  }
  return failures.map((one) => ({ ...one, package: name || undefined }));
}

/** `stack` starts where the error arose. The line given is its first in the test's file. */
function failure(
  runner: Failure["runner"],
  test: string | undefined,
  testFile: string | undefined,
  stack: Place[],
  lines: string[],
): Failure {
  const own = stack.filter((place) => !LIBRARY.test(place.file));
  const file = testFile ?? own[0]?.file ?? null;
  const here = own.find((place) =>
    `/${place.file.replaceAll("\\", "/")}`.endsWith(`/${file?.replaceAll("\\", "/")}`),
  );
  const origin = own[0] && own[0] !== here ? `${own[0].file}:${own[0].line}` : undefined;
  const text = lines.join("\n").trim();
  const message = text.length > LONGEST ? `${text.slice(0, LONGEST).toWellFormed()}…[cut]` : text;
  return { runner, test: test ?? null, file, line: here?.line ?? null, origin, message };
}

/** Each line that matches `heading`, with the lines from there to the next. */
function sections(lines: string[], heading: RegExp): { match: string[]; body: string[] }[] {
  const found: { match: string[]; body: string[] }[] = [];
  for (const line of lines) {
    const match = heading.exec(line);
    if (match) found.push({ match, body: [] });
    else found.at(-1)?.body.push(line);
  }
  return found;
}

function until(lines: string[], end: RegExp): string[] {
  const at = lines.findIndex((line) => end.test(line));
  return at < 0 ? lines : lines.slice(0, at);
}

/** Each alternative of `pattern` captures a file, then a line. */
function places(lines: string[], pattern: RegExp): Place[] {
  return lines.flatMap((text) => {
    const [, file, line] = pattern.exec(text)?.filter(Boolean) ?? [];
    return file ? [{ file, line: Number(line) }] : [];
  });
}
