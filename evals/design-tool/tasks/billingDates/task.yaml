kind: pure
purpose: >
  Lists the first `count` monthly billing dates of a subscription, as YYYY-MM-DD strings, beginning
  with `start` itself. Each falls on the same day of the month as `start`, or on the last day of a
  month that is too short for that.
request: "{ start: string; count: number }"
cases:
  - { request: { start: 2025-11-15, count: 3 }, expected: [2025-11-15, 2025-12-15, 2026-01-15] }
  - request: { start: 2025-01-31, count: 4 }
    expected: [2025-01-31, 2025-02-28, 2025-03-31, 2025-04-30]
  - { request: { start: 2024-01-30, count: 3 }, expected: [2024-01-30, 2024-02-29, 2024-03-30] }
  - { request: { start: 2025-06-01, count: 0 }, expected: [] }
