kind: effects
purpose: >
  Moves each file directly in logs/ that is named YYYY-MM-DD.log, and is dated earlier than `before`,
  to archive/YYYY-MM/ under the same name. If the archive already has that file, both stay as they
  are. Returns { moved, skipped }: the sorted names of the files moved, and of those that stayed for
  that reason.
request: "{ before: string }"
cases:
  - request: { before: 2025-02-01 }
    files: { logs/2025-01-31.log: a, logs/2025-02-01.log: b }
    writes: { logs/2025-01-31.log: null, archive/2025-01/2025-01-31.log: a }
    expected: { moved: [2025-01-31.log], skipped: [] }
  - request: { before: 2025-02-01 }
    files: { logs/2024-12-01.log: new, archive/2024-12/2024-12-01.log: old, logs/2024-12-02.log: c }
    writes: { logs/2024-12-02.log: null, archive/2024-12/2024-12-02.log: c }
    expected: { moved: [2024-12-02.log], skipped: [2024-12-01.log] }
  - request: { before: 2025-02-01 }
    files: { logs/2020-01-01.log.gz: a, logs/1.log: b, logs/old/2020-01-01.log: c }
    expected: { moved: [], skipped: [] }
