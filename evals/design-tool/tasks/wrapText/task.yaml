kind: pure
purpose: >
  Wraps text to a width, and returns the lines as a list of strings. Words are parted by any white
  space. Each line takes as many words as fit in `width` characters, with one space between them. A
  word that is longer than the width stays whole, on a line of its own. No words give no lines.
request: "{ text: string; width: number }"
cases:
  - { request: { text: the quick brown fox, width: 10 }, expected: [the quick, brown fox] }
  - { request: { text: ab cd ef, width: 5 }, expected: [ab cd, ef] }
  - { request: { text: extraordinary is a word, width: 6 }, expected: [extraordinary, is a, word] }
  - { request: { text: " one\n\ntwo\tthree ", width: 20 }, expected: [one two three] }
  - { request: { text: "  ", width: 4 }, expected: [] }
