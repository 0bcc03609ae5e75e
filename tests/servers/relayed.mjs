// Uses server-everything with the official TypeScript client, and prints all that the client saw.
// Usage: node relayed.mjs URL | COMMAND ARGS...
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const [target, ...args] = process.argv.slice(2);
const transport = target.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(target))
  : new StdioClientTransport({ command: target, args, env: process.env, stderr: "ignore" });
const client = new Client({ name: "relayed", version: "1.0.0" }, { capabilities: { sampling: {}, elicitation: {} } });
const seen = { progress: [] };
client.setRequestHandler(types.CreateMessageRequestSchema, ({ params }) => {
  seen.sampled = params.messages;
  return { model: "none", role: "assistant", content: { type: "text", text: "Sunny." } };
});
client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));
const updated = new Promise((resolve) => client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, resolve));
await client.connect(transport);

const call = (name, values, options) => client.callTool({ name, arguments: values }, undefined, options);
seen.server = [client.getServerVersion(), client.getInstructions()];
seen.echo = await call("echo", { message: "naïve\n\u2028 \"café\" 🙂" });
seen.tools = (await client.listTools()).tools;
seen.prompt = await client.getPrompt({ name: "simple-prompt" });
seen.image = await call("get-tiny-image", {});
seen.sampling = await call("trigger-sampling-request", { prompt: "What is the weather?" });
seen.elicitation = await call("trigger-elicitation-request", {});

// The SDK handles a reply before a notification that came in the same read, so the last step may be missed.
const onprogress = ({ progress }) => progress === 1 && seen.progress.push(progress);
seen.long = await call("trigger-long-running-operation", { duration: 0.3, steps: 2 }, { onprogress });
const stop = new AbortController();
const cancelled = call("trigger-long-running-operation", { duration: 0.2, steps: 2 }, { signal: stop.signal, onprogress: () => stop.abort() });
await cancelled.catch(() => {});

// This one belongs to no request.
await client.subscribeResource({ uri: (await client.listResources()).resources[0].uri });
await call("toggle-subscriber-updates", {});
seen.updated = (await updated).params;
await call("toggle-subscriber-updates", {});
seen.sum = await call("get-sum", { a: 2, b: 3 });

console.log(JSON.stringify(seen));
await transport.terminateSession?.();
await client.close();
