kind: pure
purpose: >
  Totals an invoice, and returns { net, tax, gross } in whole cents. A line's net is its quantity
  times its unit price. Tax is worked out once for each tax rate, on the sum of the lines with that
  rate, and rounded to a cent, halves up. Quantities, prices and rates are whole numbers, 0 or more.
request: "{ lines: { quantity: number; unitCents: number; taxPercent: number }[] }"
cases:
  - request: { lines: [{ quantity: 3, unitCents: 500, taxPercent: 20 }] }
    expected: { net: 1500, tax: 300, gross: 1800 }
  - request:
      lines:
        - { quantity: 1, unitCents: 105, taxPercent: 10 }
        - { quantity: 1, unitCents: 105, taxPercent: 10 }
    expected: { net: 210, tax: 21, gross: 231 }
  - request:
      lines:
        - { quantity: 1, unitCents: 50, taxPercent: 29 }
        - { quantity: 2, unitCents: 25, taxPercent: 7 }
    expected: { net: 100, tax: 19, gross: 119 }
  - { request: { lines: [] }, expected: { net: 0, tax: 0, gross: 0 } }
