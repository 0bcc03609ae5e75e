// Drives a server with the official TypeScript client as `mcp-assay stress` does, and prints the successes a second.
// Usage: node load.mjs USERS SECONDS list|call URL | COMMAND ARGS...
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const WARM_UP_SECONDS = 1;
const [users, seconds, kind, target, ...args] = process.argv.slice(2);
const client = new Client({ name: "load", version: "1.0.0" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args }),
);
const requests = {
  list: () => client.listTools(),
  call: () => client.callTool({ name: "echo", arguments: { message: "hello" } }),
};

async function drive(seconds) {
  const start = performance.now();
  let succeeded = 0;
  const user = async () => {
    while (performance.now() - start < seconds * 1000) {
      if ((await requests[kind]()).isError) throw new Error("the tool failed");
      succeeded += 1;
    }
  };
  await Promise.all(Array.from({ length: Number(users) }, user));
  return succeeded / ((performance.now() - start) / 1000);
}

// The JIT gets its time, which is not counted.
await drive(WARM_UP_SECONDS);
console.log(await drive(Number(seconds)));
await client.close();
