// OPENAI_API_KEY=... MODEL=... node examples/openai-responses.mjs
import OpenAI from "openai";
import { agentTools, forResponses } from "toolkiln/agents";
import { model, question, toolbox } from "./toolbox.mjs";

try {
  const client = new OpenAI();
  const adapter = forResponses(agentTools(toolbox), { strict: true });
  /** @type {OpenAI.Responses.ResponseCreateParamsNonStreaming} */
  const request = { model, input: question };

  for (let turn = 0; turn < 10; turn++) {
    const response = await client.responses.create({ ...request, tools: await adapter.tools() });
    if (response.output_text) console.log(response.output_text);
    request.input = await adapter.answer(response);
    if (request.input.length === 0) break;
    request.previous_response_id = response.id;
  }
} finally {
  await toolbox.close();
}
