kind: pure
purpose: >
  Writes rows as a Markdown table, returned as one string with LF between lines and none at the end.
  The first line has the column names, the second has --- for each column, and each row follows with
  its values for those columns. Every line has the form "| a | b |", with no further padding. A
  value that is null or missing is an empty cell. In any cell, | becomes \| and LF becomes <br>.
request: "{ columns: string[]; rows: Record<string, string | number | null>[] }"
cases:
  - request: { columns: [name, age], rows: [{ age: 36, name: Ada, city: London }] }
    expected: "| name | age |\n| --- | --- |\n| Ada | 36 |"
  - request: { columns: [a, b, c], rows: [{ a: 0, b: null }] }
    expected: "| a | b | c |\n| --- | --- | --- |\n| 0 |  |  |"
  - request: { columns: [in|out], rows: [{ in|out: "x|y|z\nw" }] }
    expected: "| in\\|out |\n| --- |\n| x\\|y\\|z<br>w |"
  - { request: { columns: [a], rows: [] }, expected: "| a |\n| --- |" }
