import type { Json, JsonSchema } from "#core";

export const KINDS = ["pure", "effects", "model", "question"] as const;

/** A folder of tasks/. In its texts, `{{host}}` stands for the task's loopback server. */
export interface Task {
  name: string;
  kind: (typeof KINDS)[number];
  purpose: string;
  request: string;
  /** What the purpose leaves out. The author is told if its question has one of the words. */
  fact?: { words: string[]; answer: string };
  /** A secret that the server wants as a bearer token. */
  token?: string;
  cases: HiddenCase[];
  /** The sources of reference.impl.ts and wrong.impl.ts. */
  reference: string;
  wrong: string;
}

/** A request, the world in which it is made, and all that must come of it. */
export interface HiddenCase {
  request: Json;
  /** Without it, the tool must throw. */
  expected?: Json;
  /** The workspace before the run. */
  files?: Record<string, string>;
  /** Every change that the run must make to it. `null` removes a file. */
  writes?: Record<string, string | null>;
  /** By route, such as `GET /orders?page=2`. A list is used in order, and its last reply repeats. */
  server?: Record<string, ServerReply | ServerReply[]>;
  /** Every request other than a GET that the server must receive. */
  sends?: Sent[];
  /** The model's answers, each by a phrase of the input that the prompt must hold. One call each. */
  model?: Record<string, Json>;
}

export interface ServerReply {
  status?: number;
  /** Text is sent as it is, and anything else as JSON. */
  body?: Json;
}

export interface Sent {
  route: string;
  body: Json;
}

const TEXT = { type: "string" };
const listOf = (items: object): object => ({ type: "array", items, minItems: 1 });
const recordOf = (values: object): object => ({ type: "object", additionalProperties: values });
const fields = (properties: object, required: string[] = []): JsonSchema => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

const REPLY = fields({ status: { type: "integer" }, body: {} });
const CASE = fields(
  {
    request: {},
    expected: {},
    files: recordOf(TEXT),
    writes: recordOf({ type: ["string", "null"] }),
    server: recordOf({ anyOf: [REPLY, listOf(REPLY)] }),
    sends: listOf(fields({ route: TEXT, body: {} }, ["route", "body"])),
    model: recordOf({}),
  },
  ["request"],
);

/** What task.yaml holds. */
export const TASK_SCHEMA = fields(
  {
    kind: { enum: KINDS },
    purpose: TEXT,
    request: TEXT,
    fact: fields({ words: listOf(TEXT), answer: TEXT }, ["words", "answer"]),
    token: TEXT,
    cases: listOf(CASE),
  },
  ["kind", "purpose", "request", "cases"],
);
