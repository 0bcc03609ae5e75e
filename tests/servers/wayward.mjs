// A server with one tool, `act`, which does what its arguments say. It uses no SDK, so that it can break the rules.
// Usage: node wayward.mjs [http]
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const region = { type: "string", "x-mcp-header": "Region" };
const tools = [{ name: "act", description: "Acts.", inputSchema: { type: "object", properties: { region } } }];
const cancelled = [];
const ended = [];
const held = [];
let sessions = 0;

function handle(line, send, headers) {
  const { id, method, params } = JSON.parse(line);
  const reply = (result) => send(JSON.stringify({ result, jsonrpc: "2.0", id }));
  if (method === "notifications/cancelled") cancelled.push(params.requestId);
  if (id === undefined || !method) return;
  if (method === "initialize") {
    const serverInfo = { name: "wayward", version: "1.0.0" };
    return reply({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  }
  if (method === "tools/list") return reply({ tools });
  if (method !== "tools/call") return send(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601, message: "No" } }));

  const { die, hold, free, raw, bytes, variable, stderr } = params.arguments;
  if (die) process.kill(process.pid, "SIGKILL");
  if (stderr) console.error(stderr);
  if (raw) return send(raw);
  if (bytes) return reply({ content: [{ type: "text", text: " ".repeat(bytes) }] });
  const answer = () => reply({ content: [], pid: process.pid, line, cancelled, ended, headers, value: process.env[variable] });
  if (free) held.splice(0).forEach((answer) => answer());
  if (!hold) return answer();
  held.push(answer);
  const { progressToken } = params._meta;
  send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, progress: 1 } }));
}

if (process.argv[2] === "http") {
  const server = createServer(async (request, response) => {
    if (request.method === "DELETE") ended.push(request.headers["mcp-session-id"]);
    if (request.method !== "POST") return response.writeHead(405).end();
    const line = Buffer.concat(await request.toArray()).toString();
    const { id, method, params } = JSON.parse(line);
    if (params?.arguments?.status) return response.writeHead(params.arguments.status, { "retry-after": "7" }).end();
    if (id === undefined) return response.writeHead(202).end();
    if (method === "initialize") response.setHeader("mcp-session-id", `session-${++sessions}`);
    handle(line, (text) => response.setHeader("content-type", "application/json").end(text), request.headers);
  });
  server.listen(0, "127.0.0.1", () => console.log(`listening on ${server.address().port}`));
} else {
  createInterface({ input: process.stdin }).on("line", (line) => handle(line, (text) => console.log(text)));
}
