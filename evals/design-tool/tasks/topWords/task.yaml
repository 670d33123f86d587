kind: pure
purpose: >
  Gives the `limit` most frequent words of a text, as a list of { word, count }. A word is a run of
  the letters a-z, in either case, and is reported in lower case. The most frequent comes first, and
  ties go in alphabetical order.
request: "{ text: string; limit: number }"
cases:
  - request: { text: "The cat saw the dog. THE end", limit: 1 }
    expected: [{ word: the, count: 3 }]
  - request: { text: "pear, fig; apple2fig pear", limit: 3 }
    expected: [{ word: fig, count: 2 }, { word: pear, count: 2 }, { word: apple, count: 1 }]
  - request: { text: a constructor calls a constructor, limit: 2 }
    expected: [{ word: a, count: 2 }, { word: constructor, count: 2 }]
  - { request: { text: "12 + 34", limit: 5 }, expected: [] }
