// Alex sets the demo's Pilot to work and approves its card, through a client generated from the
// OpenAPI document. With the demo running:
//
//   set -a; . ../../.assent/demo.env; ASSENT_URL=${API%/api/v1}; npm install && npm start
import { setTimeout } from "node:timers/promises";
import createClient from "openapi-fetch";
import { v7 as uuid } from "uuid";
import type { paths } from "./api.js";

const { ASSENT_URL, ALEX, THREAD = "", PILOT } = process.env;
const api = createClient<paths>({ baseUrl: ASSENT_URL, headers: { Authorization: `Bearer ${ALEX}` } });

async function must<T>(call: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

async function until<T>(look: () => Promise<T | undefined>): Promise<T> {
  for (let tries = 0; tries < 50; tries++) {
    const found = await look();
    if (found) return found;
    await setTimeout(200);
  }
  throw new Error("the agent did not answer");
}

const { triggered_run_id: runID } = await must(api.POST("/api/v1/threads/{id}/messages", {
  params: { path: { id: THREAD } },
  body: { client_msg_id: uuid(), content_md: `<@${PILOT}> please refund order 1042` },
}));
if (!runID) throw new Error("the message started no run");

const card = await until(async () => {
  const { items } = await must(api.GET("/api/v1/me/approvals"));
  return items.map((approval) => approval.message).find((message) => message.components[0].run_id === runID);
});
console.log(`${card.author.display_name} asks: ${card.content_md}`);

const once = card.components.find((button) => button.custom_id === "once")!;
await must(api.POST("/api/v1/components/{id}/interactions", {
  params: { path: { id: once.id } },
  body: { client_interaction_id: uuid(), seen_message_version: card.version },
}));

const run = await until(async () => {
  const run = await must(api.GET("/api/v1/runs/{id}", { params: { path: { id: runID } } }));
  return run.ended_at ? run : undefined;
});
console.log(`The run is ${run.state}.`);
