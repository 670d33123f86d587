kind: pure
purpose: >
  Splits an amount of cents in proportion to whole-number weights, and returns a list of whole cents,
  one for each weight, that adds up to the amount. Each share is first rounded down. The cents left
  over go one each to the shares that lost most by that rounding; the earlier share wins a tie.
  Throws if the weights add up to 0.
request: "{ cents: number; weights: number[] }"
cases:
  - { request: { cents: 900, weights: [1, 2] }, expected: [300, 600] }
  - { request: { cents: 1000, weights: [1, 1, 1] }, expected: [334, 333, 333] }
  - { request: { cents: 100, weights: [1, 2, 4] }, expected: [14, 29, 57] }
  - { request: { cents: 5, weights: [0, 1, 1] }, expected: [0, 3, 2] }
  - { request: { cents: 5, weights: [0, 0] } }
