import { expect, test } from "vitest";
import { Budget, paidEmbedding, pass } from "#core";
import { resolveEmbedModel } from "#model";
import { errorOf, errorReply, serve, setEnv } from "./support.js";

const { signal } = new AbortController();
const numbered = (count) => Array.from({ length: count }, (_, i) => String(i));
const echo = ({ body }) => ({
  embeddings: body.input.map((text) => [Number(text) || 0]),
  usage: { prompt_tokens: 7 },
});

async function embedder(respond) {
  const { baseURL, requests } = await serve(respond);
  const model = await resolveEmbedModel({
    embedModel: "e",
    baseURL,
    price: { input: 1000, output: 0 },
  });
  return { model, requests, embed: (texts) => model.embed({ texts, signal }) };
}

test("there is no embedding model unless one is named", async () => {
  expect(await resolveEmbedModel({ model: "m" })).toBeUndefined();
  setEnv({ TOOLKILN_EMBED_MODEL: "nomic", TOOLKILN_PROVIDER: "ollama" });
  expect(await resolveEmbedModel({})).toMatchObject({ name: "nomic", price: { input: 0 } });
});

test("a listed price comes before the chat model's", async () => {
  const options = {
    embedModel: "text-embedding-3-small",
    apiKey: "k",
    price: { input: 9, output: 9 },
  };
  expect((await resolveEmbedModel(options)).price).toEqual({ input: 0.02 });
});

test("a user's own is used as it is", async () => {
  const embedModel = { name: "mine", embed: async () => ({ vectors: [] }) };
  expect(await resolveEmbedModel({ embedModel })).toBe(embedModel);
});

test.each([
  [{ embedModel: "new", apiKey: "k" }, "price of new"],
  [{ embedModel: "e", provider: "anthropic", apiKey: "k" }, "no embedding models"],
  [{ embedModel: { name: "e" } }, "embed()"],
  [{ embedModel: { name: "e", embed() {}, price: null } }, "embedModel.price.input"],
])("%j is refused", async (options, words) => {
  expect(await errorOf(resolveEmbedModel(options))).toMatchObject({
    code: "invalid_argument",
    message: expect.stringContaining(words),
  });
});

test("a long list goes in batches, and comes back in order", async () => {
  const { embed, requests } = await embedder(echo);
  const { vectors, usage } = await embed(numbered(250));
  expect(requests.map(({ body }) => body.input.length)).toEqual([100, 100, 50]);
  expect(vectors).toEqual(numbered(250).map((text) => [Number(text)]));
  expect(usage).toEqual({ inputTokens: 21 });
});

test("long texts make smaller batches, no text makes none, and an empty text is sent as a space", async () => {
  const { embed, requests } = await embedder(echo);
  expect((await embed([])).vectors).toEqual([]);
  await embed(["x".repeat(400_000), "y".repeat(200_000), ""]);
  expect(requests.map(({ body }) => body.input.map((text) => text.length))).toEqual([
    [400_000],
    [200_000, 1],
  ]);
});

test("vectors may come as numbers or base64, in any order, and with no index for the first", async () => {
  const base64 = Buffer.from(new Float32Array([0.5, -2]).buffer).toString("base64");
  const data = [{ index: 1, embedding: base64 }, { embedding: [1, 2] }];
  const { embed } = await embedder(() => ({
    json: { data, usage: { prompt_tokens: 2, cost: 0.25 } },
  }));
  expect(await embed(["a", "b"])).toEqual({
    vectors: [
      [1, 2],
      [0.5, -2],
    ],
    usage: { inputTokens: 2, cost: 0.25 },
  });
});

test.each([
  { embeddings: [[1]] },
  { embeddings: [[1], []] },
  { embeddings: [[1], [null]] },
  "Chat",
])("the reply %j is refused", async (answer) => {
  const { embed } = await embedder(() => answer);
  expect(await errorOf(embed(["a", "b"]))).toMatchObject({
    code: "model_error",
    message: expect.stringContaining("2 vectors"),
  });
});

test("the batches before a failure are paid for", async () => {
  const { model } = await embedder((request) =>
    request.index ? errorReply(400, "No") : echo(request),
  );
  const budget = new Budget("test", 9);
  await errorOf(
    paidEmbedding(model, { texts: numbered(101), signal }, { budget, ask: async () => pass() }),
  );
  expect(budget.spent).toBeCloseTo(0.007, 9);
});
