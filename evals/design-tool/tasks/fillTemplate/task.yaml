kind: pure
purpose: >
  Fills a message template, and returns { text, missing }. A placeholder is a name of letters, digits
  or underscores in single braces, such as {city}. Each is replaced by its value exactly as given;
  values are not searched for placeholders. A placeholder with no value stays in the text, and its
  name is listed in `missing`, once, in order of first appearance.
request: "{ template: string; values: Record<string, string> }"
cases:
  - request: { template: "Hi {name}, bye {name}", values: { name: Ada } }
    expected: { text: "Hi Ada, bye Ada", missing: [] }
  - request: { template: "{b}{a}{b} {not one}", values: {} }
    expected: { text: "{b}{a}{b} {not one}", missing: [b, a] }
  - request: { template: "{a} and {b}", values: { a: "{b}", b: "$& $$5" } }
    expected: { text: "{b} and $& $$5", missing: [] }
  - request: { template: "[{note}]", values: { note: "" } }
    expected: { text: "[]", missing: [] }
