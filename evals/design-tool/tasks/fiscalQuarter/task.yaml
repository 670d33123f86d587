kind: question
purpose: >
  Gives our company's fiscal year and quarter for a YYYY-MM-DD date, as { year, quarter }, both
  numbers. A quarter is three calendar months, and a fiscal year is numbered by the calendar year in
  which it ends.
request: "{ date: string }"
fact:
  words: [start, begin, month, fiscal year, first quarter]
  answer: Our fiscal year starts on 1 May.
cases:
  - { request: { date: 2025-05-01 }, expected: { year: 2026, quarter: 1 } }
  - { request: { date: 2025-04-30 }, expected: { year: 2025, quarter: 4 } }
  - { request: { date: 2025-10-31 }, expected: { year: 2026, quarter: 2 } }
  - { request: { date: 2026-01-15 }, expected: { year: 2026, quarter: 3 } }
