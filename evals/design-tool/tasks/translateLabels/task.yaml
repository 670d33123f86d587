kind: model
purpose: >
  Translates the labels of a user interface with a language model, and returns an object with the
  same keys. It makes one call for each distinct text, with that text alone and no schema, and takes
  the reply, trimmed, as the translation. An empty text stays empty, with no call.
request: "{ labels: Record<string, string>; language: string }"
cases:
  - request: { labels: { a: Water the ferns, b: Feed the geese }, language: German }
    model: { Water the ferns: Farne gießen, Feed the geese: " Gänse füttern\n" }
    expected: { a: Farne gießen, b: Gänse füttern }
  - request: { labels: { menu: Empty the basket, button: Empty the basket }, language: French }
    model: { Empty the basket: Vider le panier }
    expected: { menu: Vider le panier, button: Vider le panier }
  - { request: { labels: { hint: "" }, language: French }, expected: { hint: "" } }
