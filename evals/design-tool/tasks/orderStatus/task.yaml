kind: effects
purpose: >
  Returns the status of an order as a string, or null if there is no such order (404).
  GET http://{{host}}/orders/<id> gives { status }. The service is flaky: after a 503, try again at
  once, up to three tries in all. Throws after the third 503, and at once on any other failure.
request: "{ id: string }"
cases:
  - request: { id: A1 }
    server: { GET /orders/A1: { body: { status: shipped } } }
    expected: shipped
  - { request: { id: A2 }, server: {}, expected: null }
  - request: { id: "2025#7" }
    server: { GET /orders/2025%237: [{ status: 503 }, { status: 503 }, { body: { status: paid } }] }
    expected: paid
  - request: { id: A3 }
    server:
      GET /orders/A3:
        [{ status: 503 }, { status: 503 }, { status: 503 }, { body: { status: paid } }]
  - request: { id: A4 }
    server: { GET /orders/A4: [{ status: 500 }, { body: { status: paid } }] }
