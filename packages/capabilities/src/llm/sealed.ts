// A sealed case's model. Its replies must be ones that a real call could hand to the tool.
import { formatIssues, type Json, type JsonSchema } from "#core";
import { extractJson } from "#model";
import type { StandIn } from "../grant.js";
import type { ReplyCheck } from "./structured.js";

export async function sealedReply(
  standIn: StandIn,
  question: { prompt: string; system?: string },
  schema?: JsonSchema,
  validate?: ReplyCheck,
): Promise<Json> {
  const reply = standIn.llm(question, schema ? `a value for ${JSON.stringify(schema)}` : "text");
  if (!validate) return typeof reply === "string" ? reply : JSON.stringify(reply);

  const issues = await validate(reply);
  if (issues.length === 0) return reply;
  const { value } = typeof reply === "string" ? extractJson(reply) : {};
  if (value !== undefined && (await validate(value)).length === 0) return value;
  throw standIn.lacks(
    `In given.llm, ${formatIssues(issues)}. Give a value for ${JSON.stringify(schema)}, or an \`error\`.`,
  );
}

export function sealedVectors(standIn: StandIn, texts: string[]): Json {
  const reply = standIn.llm({ prompt: texts.join("\n\n") }, "a vector for each text");
  const isVector = (item: Json): boolean => Array.isArray(item) && item.every(Number.isFinite);
  if (Array.isArray(reply) && reply.length === texts.length && reply.every(isVector)) return reply;
  throw standIn.lacks(
    `In given.llm, the reply to embed() must be ${texts.length} lists of numbers.`,
  );
}
