kind: model
purpose: >
  Has a language model choose the team for a customer's message, in one call with a schema, and
  returns the team as a string: "billing", "technical", "sales" or "other". A message that is empty
  or only white space is "other", with no call.
request: "{ message: string }"
cases:
  - request: { message: My card was hit twice in Oslo. }
    model: { hit twice in Oslo: billing }
    expected: billing
  - request: { message: The invoice page shows a blank rectangle. }
    model: { a blank rectangle: technical }
    expected: technical
  - request: { message: Could we get forty more seats? }
    model: { forty more seats: sales }
    expected: sales
  - { request: { message: " \n" }, expected: other }
