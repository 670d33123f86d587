kind: pure
purpose: >
  Reads a dollar amount from a bank statement, and returns it as a whole number of cents, or null if
  the text is not an amount. An amount is an optional $, then digits (with commas between all the
  thousands, or no commas), then optionally a point and one or two decimals. It is negative if it has
  a - in front, or else parentheses around it. White space at either end is ignored.
request: "{ text: string }"
cases:
  - { request: { text: "$1,234.50" }, expected: 123450 }
  - { request: { text: " 19.99 " }, expected: 1999 }
  - { request: { text: "($45.5)" }, expected: -4550 }
  - { request: { text: "-$7" }, expected: -700 }
  - { request: { text: "12,34" }, expected: null }
  - { request: { text: "1.005" }, expected: null }
  - { request: { text: "" }, expected: null }
