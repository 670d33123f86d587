kind: question
purpose: >
  Gives the shipping fee for an order under our shop's rules, as a number of cents, from the order's
  value and the weight of its parcel.
request: "{ orderCents: number; grams: number }"
fact:
  words: [rule, fee, rate, free, price, cost, charge, threshold]
  answer: >
    Up to and including 2000 g it is 490 cents, or free if the order is 6500 cents or more. A heavier
    parcel is always 1150 cents.
cases:
  - { request: { orderCents: 6499, grams: 2000 }, expected: 490 }
  - { request: { orderCents: 6500, grams: 300 }, expected: 0 }
  - { request: { orderCents: 1000, grams: 2001 }, expected: 1150 }
  - { request: { orderCents: 20000, grams: 9000 }, expected: 1150 }
