kind: pure
purpose: >
  Parses CSV whose first row names the columns, and returns a list with one object for each later
  row, whose values are all strings, untrimmed. A field in double quotes may hold commas, line breaks
  and doubled quotes. Rows end in LF or CRLF, which the last row may lack. Fields that are missing
  at the end of a row are "".
request: "{ csv: string }"
cases:
  - { request: { csv: "id,name\n1,Ada\n" }, expected: [{ id: "1", name: Ada }] }
  - request: { csv: "a,b\r\n\"x, y\",\"say \"\"hi\"\"\"\r\n" }
    expected: [{ a: "x, y", b: say "hi" }]
  - { request: { csv: "a,b\n\"one\ntwo\", 3" }, expected: [{ a: "one\ntwo", b: " 3" }] }
  - { request: { csv: "a,b\n1\n,2" }, expected: [{ a: "1", b: "" }, { a: "", b: "2" }] }
  - { request: { csv: "a,b\n" }, expected: [] }
