// Prints what the official TypeScript client lists for a server, as a check on the scanner's own counts.
// Usage: node count.mjs stdio COMMAND ARGS... | http URL | sse URL
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const METHOD_NOT_FOUND = -32601;
const [kind, target, ...args] = process.argv.slice(2);
const transports = {
  stdio: () => new StdioClientTransport({ command: target, args, stderr: "ignore" }),
  http: () => new StreamableHTTPClientTransport(new URL(target)),
  sse: () => new SSEClientTransport(new URL(target)),
};

const client = new Client({ name: "count", version: "1.0.0" });
await client.connect(transports[kind]());

async function count(method, key) {
  let total = 0;
  let cursor;
  try {
    do {
      const page = await client[method](cursor === undefined ? {} : { cursor });
      total += page[key].length;
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  } catch (error) {
    if (error.code !== METHOD_NOT_FOUND) throw error;
  }
  return total;
}

console.log(JSON.stringify({
  tools: await count("listTools", "tools"),
  prompts: await count("listPrompts", "prompts"),
  resources: await count("listResources", "resources"),
  resource_templates: await count("listResourceTemplates", "resourceTemplates"),
}));
await client.close();
