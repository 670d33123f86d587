kind: model
purpose: >
  Has a language model find the sender of an email, in one call with a schema whose fields are `name`
  and `email`, and returns { name, email }. The name is the model's, and the address is the model's
  in lower case. Either is null if the model gives none or an empty one. Models invent addresses, so
  `email` is also null unless the text holds it, ignoring case.
request: "{ text: string }"
cases:
  - request: { text: "See you at the regatta. Ines Duarte, Ines@Port.test" }
    model: { at the regatta: { name: Ines Duarte, email: Ines@Port.test } }
    expected: { name: Ines Duarte, email: ines@port.test }
  - request: { text: Thanks for the marmalade. Tomas }
    model: { for the marmalade: { name: Tomas, email: tomas@mail.test } }
    expected: { name: Tomas, email: null }
  - request: { text: The boiler is humming again. }
    model: { boiler is humming: { name: null, email: null } }
    expected: { name: null, email: null }
