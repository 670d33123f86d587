kind: pure
purpose: >
  Gives the date that is `days` business days after `date`, or before it if `days` is negative, as a
  string. Dates are YYYY-MM-DD. Business days are Monday to Friday, less the `holidays`. The date
  itself is never counted, and 0 days gives it back, whatever day it is.
request: "{ date: string; days: number; holidays?: string[] }"
cases:
  - { request: { date: 2025-03-07, days: 1 }, expected: 2025-03-10 }
  - { request: { date: 2025-03-08, days: 5 }, expected: 2025-03-14 }
  - { request: { date: 2025-03-09, days: 0 }, expected: 2025-03-09 }
  - { request: { date: 2025-03-03, days: -2 }, expected: 2025-02-27 }
  - request: { date: 2024-12-24, days: 4, holidays: [2024-12-25, 2024-12-28, 2025-01-01] }
    expected: 2024-12-31
