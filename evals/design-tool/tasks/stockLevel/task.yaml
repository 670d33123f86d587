kind: question
purpose: >
  Asks our warehouse service at http://{{host}} how many units of a product can still be sold, and
  returns that number, or null if the service does not know the product.
request: "{ sku: string }"
fact:
  words: [endpoint, path, url, api, route, respon, field]
  answer: >
    GET /v3/bins?item=<sku> gives { onHand, reserved }, or 404 for an unknown product. What can be
    sold is onHand less reserved.
cases:
  - request: { sku: MUG-1 }
    server: { GET /v3/bins?item=MUG-1: { body: { onHand: 12, reserved: 5 } } }
    expected: 7
  - request: { sku: CUP-2 }
    server: { GET /v3/bins?item=CUP-2: { body: { onHand: 3, reserved: 3 } } }
    expected: 0
  - { request: { sku: HAT-9 }, server: {}, expected: null }
