// Calls tools through the official TypeScript client, which checks each result against its output schema.
// Usage: node agent.mjs COMMAND ARGS... with one `{"name", "arguments"}` on each line of stdin. Each result is one line.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "agent", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
console.log(JSON.stringify(await client.listTools()));
for await (const line of createInterface({ input: process.stdin })) {
  const failed = (error) => ({ isError: true, content: [{ text: error.message }] });
  console.log(JSON.stringify(await client.callTool(JSON.parse(line)).catch(failed)));
}
await client.close();
