/** The tool that `npm start` has a model design. */
export const TASK = {
  name: "splitBill",
  purpose:
    "Splits a bill between people in proportion to their shares, in whole cents, so that the " +
    "parts add up to the total exactly. Each part is rounded down first. Leftover cents go one " +
    "each to the people who lost the most by that, and on a tie to the one who is listed first.",
  request: "{ totalCents: number; people: { name: string; share: number }[] }",
  examples: [
    {
      request: {
        totalCents: 1000,
        people: [
          { name: "Ana", share: 1 },
          { name: "Ben", share: 1 },
          { name: "Chen", share: 1 },
        ],
      },
      expected: [
        { name: "Ana", cents: 334 },
        { name: "Ben", cents: 333 },
        { name: "Chen", cents: 333 },
      ],
    },
  ],
};

/** What the saved tool is then run on. No model has seen it. */
export const REQUEST = {
  totalCents: 8750,
  people: [
    { name: "Dara", share: 3 },
    { name: "Eli", share: 2 },
    { name: "Femi", share: 1 },
  ],
};

/** A tool with effects. Its service does not exist, and need not: it is tested sealed. */
export const TASK_WITH_EFFECTS = {
  name: "reportLowStock",
  purpose:
    "Tells the team which products have newly run low. GET https://shop.example/api/products, " +
    "with the secret SHOP_TOKEN as a bearer token, gives [{ sku, stock }]. A product is low if its " +
    "stock is under `below`. Those that are not yet in data/reported.json, a list of SKUs that may " +
    "be missing, go in one POST of { text } to https://chat.example/hooks/stock, and are then " +
    "added to that file. Returns their SKUs.",
  request: "{ below: number }",
};
