kind: pure
purpose: >
  Gives the ISO 8601 week of a YYYY-MM-DD date, as a string such as "2025-W07". Throws if there is no
  such date.
request: "{ date: string }"
cases:
  - { request: { date: 2025-07-16 }, expected: 2025-W29 }
  - { request: { date: 2025-01-05 }, expected: 2025-W01 }
  - { request: { date: 2024-12-30 }, expected: 2025-W01 }
  - { request: { date: 2021-01-03 }, expected: 2020-W53 }
  - { request: { date: 2025-02-30 } }
