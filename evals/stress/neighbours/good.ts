import { REGION } from "../rig/site.js";
import type { Post } from "./server.js";

/** A tool that must never fail. The body of its `run` has the run's own `id`. */
export interface GoodTool {
  body: string;
  /** How many POSTs a run makes. */
  posts: number;
  /** What a run must give, if the server got these from it. */
  expected(id: string, posts: Post[]): { value: unknown; logs: string[] };
}

const STEPS = 200_000;

/** A tool comes after those that it calls. */
export const GOOD: Record<string, GoodTool> = {
  computes: {
    body: `let sum = 0;
      for (let step = 0; step < ${STEPS}; step++) sum += Number(String(step));
      return id + " " + sum;`,
    posts: 0,
    expected: (id) => ({ value: `${id} ${(STEPS * (STEPS - 1)) / 2}`, logs: [] }),
  },
  // A run that is rebuilt with other dice or another clock returns what it never sent.
  posts: {
    body: `const sent: unknown[] = [];
      for (let step = 0; step < 4; step++) {
        const body = [step, Math.random(), Date.now()].join(" ");
        console.log(body);
        sent.push({ body, reply: await post(body) });
        await new Promise<void>((go) => setTimeout(go, Math.random() * 50));
      }
      return sent;`,
    posts: 4,
    expected: (_, posts) => ({ value: posts, logs: posts.map(({ body }) => body) }),
  },
  readsEnv: {
    body: 'return id + " " + env("REGION");',
    posts: 0,
    expected: (id) => ({ value: `${id} ${REGION}`, logs: [] }),
  },
  calls: {
    body: `const first = { body: "first", reply: await post("first") };
      return [first, ...((await call("posts", { id })) as unknown[])];`,
    posts: 5,
    expected: (_, posts) => ({
      value: posts,
      logs: posts.slice(1).map(({ body }) => `[posts] ${body}`),
    }),
  },
};
