kind: pure
purpose: >
  Groups rows, and returns a list of { group, count, median }, in the order in which the groups first
  appear. Null values are neither counted nor used. The median of an even count is the mean of the
  middle two, and that of a group with no values is null.
request: "{ rows: { group: string; value: number | null }[] }"
cases:
  - request: { rows: [{ group: a, value: 100 }, { group: a, value: 9 }, { group: a, value: 20 }] }
    expected: [{ group: a, count: 3, median: 20 }]
  - request: { rows: [{ group: a, value: 0 }, { group: a, value: null }, { group: a, value: 3 }] }
    expected: [{ group: a, count: 2, median: 1.5 }]
  - request: { rows: [{ group: "2025", value: null }, { group: "2024", value: -4 }] }
    expected: [{ group: "2025", count: 0, median: null }, { group: "2024", count: 1, median: -4 }]
  - { request: { rows: [] }, expected: [] }
