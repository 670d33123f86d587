kind: effects
purpose: >
  Files a ticket unless an open one has the same title, ignoring case, and returns { id, created }:
  the id of the new ticket or of that open one, and whether it is new. GET http://{{host}}/tickets
  gives [{ id, title, open }], with numbers as ids. POST /tickets with the JSON { title } files one,
  and gives { id }. Both need the secret DESK_TOKEN as a bearer token. Throws if a request fails.
request: "{ title: string }"
token: DESK_TOKEN
cases:
  - request: { title: Printer jam }
    server: { GET /tickets: { body: [{ id: 4, title: PRINTER JAM, open: true }] } }
    expected: { id: 4, created: false }
  - request: { title: Printer jam }
    server:
      GET /tickets:
        body:
          [{ id: 4, title: Printer jam, open: false }, { id: 5, title: Printer jams, open: true }]
      POST /tickets: { status: 201, body: { id: 6 } }
    sends: [{ route: POST /tickets, body: { title: Printer jam } }]
    expected: { id: 6, created: true }
  - request: { title: No "wifi" }
    server: { GET /tickets: { body: [] }, POST /tickets: { status: 422, body: { error: refused } } }
    sends: [{ route: POST /tickets, body: { title: No "wifi" } }]
  - { request: { title: Lost key }, server: { GET /tickets: { status: 500, body: [] } } }
