kind: pure
purpose: >
  Turns a title into a URL slug, returned as a string. Letters are lower-cased and lose their
  accents, and apostrophes (') vanish. Every other run of characters outside a-z and 0-9 becomes one
  hyphen, with none at either end.
request: "{ title: string }"
cases:
  - { request: { title: Hello World }, expected: hello-world }
  - { request: { title: Crème Brûlée à la carte }, expected: creme-brulee-a-la-carte }
  - { request: { title: "  Don't panic -- 42 tips!  " }, expected: dont-panic-42-tips }
  - { request: { title: snake_case/path }, expected: snake-case-path }
  - { request: { title: "?!" }, expected: "" }
