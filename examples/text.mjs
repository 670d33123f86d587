// For a model with no function calling, such as a small local one:
// OPENAI_BASE_URL=http://localhost:11434/v1 OPENAI_API_KEY=none MODEL=... node examples/text.mjs
import OpenAI from "openai";
import { agentTools, forText } from "toolkiln/agents";
import { model, question, toolbox } from "./toolbox.mjs";

try {
  const client = new OpenAI();
  const protocol = forText(agentTools(toolbox));
  /** @type {OpenAI.ChatCompletionMessageParam[]} */
  const messages = [
    { role: "system", content: await protocol.prompt() },
    { role: "user", content: question },
  ];

  for (let turn = 0; turn < 10; turn++) {
    const { message } = (await client.chat.completions.create({ model, messages })).choices[0];
    console.log(message.content);
    messages.push(message);
    const results = await protocol.answer(messages);
    if (results.length === 0) break;
    messages.push(...results);
  }
} finally {
  await toolbox.close();
}
