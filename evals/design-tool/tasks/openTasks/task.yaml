kind: effects
purpose: >
  Lists the unticked tasks in the .md files of a workspace folder, at any depth, as
  [{ path, line, text }], ordered by path and then by line. A task is a line that starts, after any
  indentation, with "- [ ] "; `text` is the rest of the line, trimmed. Paths are relative to the
  workspace, and lines count from 1.
request: "{ dir: string }"
cases:
  - request: { dir: notes }
    files: { notes/a.md: "# Plan\n- [ ] Call Bo\n- [x] Pay rent\n", other/b.md: "- [ ] Not here" }
    expected: [{ path: notes/a.md, line: 2, text: Call Bo }]
  - request: { dir: notes }
    files: { notes/z.md: "- [ ] Last \r\n", notes/trip/b.md: "Pack\n\n  - [ ] Socks" }
    expected:
      - { path: notes/trip/b.md, line: 3, text: Socks }
      - { path: notes/z.md, line: 1, text: Last }
  - request: { dir: notes }
    files: { notes/a.txt: "- [ ] Not Markdown", notes/b.md: "Type - [ ] for a task" }
    expected: []
