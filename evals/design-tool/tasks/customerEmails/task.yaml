kind: effects
purpose: >
  Returns the email addresses of all customers on a plan, as a list of strings in the order served.
  GET http://{{host}}/customers gives { customers: [{ email, plan }], next }. Unless `next` is null,
  GET /customers?cursor=<next> gives the next page. Throws if any page does not answer 200.
request: "{ plan: string }"
cases:
  - request: { plan: pro }
    server:
      GET /customers:
        body:
          customers: [{ email: a@x.test, plan: pro }, { email: b@x.test, plan: free }]
          next: null
    expected: [a@x.test]
  - request: { plan: pro }
    server:
      GET /customers: { body: { customers: [{ email: z@x.test, plan: pro }], next: p2 } }
      GET /customers?cursor=p2: { body: { customers: [], next: a+b&c } }
      GET /customers?cursor=a%2Bb%26c:
        body: { customers: [{ email: c@x.test, plan: pro }], next: null }
    expected: [z@x.test, c@x.test]
  - request: { plan: free }
    server:
      GET /customers: { body: { customers: [{ email: b@x.test, plan: free }], next: p2 } }
      GET /customers?cursor=p2: { status: 500, body: { customers: [], next: null } }
