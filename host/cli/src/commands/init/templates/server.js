// An MCP server over stdio. Stdout carries the protocol, so log with console.error.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "word-counter", version: "0.1.0" });

server.registerTool(
  "count_words",
  {
    title: "Count words",
    // Say what the tool does, and give the model no orders.
    description: "Counts the words in a text, and returns the number.",
    // Bound every input, and refuse unknown ones. The SDK checks this before the handler runs.
    inputSchema: z.strictObject({
      text: z.string().max(10_000).describe("The text whose words are counted."),
    }),
    outputSchema: z.strictObject({
      words: z.number().int().min(0).describe("How many words the text has."),
    }),
    // Clients decide from these whether to ask the user, so keep them true.
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  },
  ({ text }) => {
    const result = { words: text.match(/\S+/g)?.length ?? 0 };
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  },
);

// The tools never change, so a client can rely on the list that it approved.
server.server.registerCapabilities({ tools: { listChanged: false } });

await server.connect(new StdioServerTransport());
