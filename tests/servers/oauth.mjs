// An MCP server behind the official SDK's authorization server and bearer middleware.
// POST /test/quirks changes how it behaves, and GET /test/log says what it was sent.
import { randomUUID } from "node:crypto";
import express from "express";
import { InvalidGrantError, InvalidTargetError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { authenticateClient } from "@modelcontextprotocol/sdk/server/auth/middleware/clientAuth.js";
import { createOAuthMetadata, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp";
// In any other mode, express prints a stack trace for each malformed request.
const app = express().set("env", "test");
const listener = await new Promise((resolve) => {
  const listener = app.listen(0, "127.0.0.1", () => resolve(listener));
});
const origin = `http://127.0.0.1:${listener.address().port}`;

let quirks = {};
const log = [];
const codes = new Map();
const accessTokens = new Map();
const refreshTokens = new Map();
const existing = (client_id, client_secret) => [client_id, { client_id, client_secret, redirect_uris: ["http://127.0.0.1/callback"] }];
const clients = new Map([existing("ci", "made-up-client-secret"), existing("https://client.example/mcp-assay.json")]);

function issue(scopes, resource, refreshable) {
  // As a string, since the SDK's URL would hide a `/` that the client added.
  if (resource !== (quirks.resource_metadata?.resource ?? `${origin}/mcp`)) throw new InvalidTargetError("wrong resource");
  const tokens = { access_token: `made-up-${randomUUID()}`, token_type: "Bearer", expires_in: quirks.lifetime ?? 3600 };
  accessTokens.set(tokens.access_token, scopes);
  if (refreshable) refreshTokens.set((tokens.refresh_token = `made-up-${randomUUID()}`), scopes);
  return { ...tokens, ...quirks.tokens };
}

function takeOnce(grants, key) {
  const scopes = grants.get(key)?.scopes ?? grants.get(key);
  if (!grants.delete(key)) throw new InvalidGrantError(`${key} is not known`);
  return scopes;
}

const provider = {
  clientsStore: {
    getClient: (id) => clients.get(id),
    registerClient: (client) => clients.set(client.client_id, client) && client,
  },
  async authorize(_client, request, response) {
    const code = randomUUID();
    codes.set(code, request);
    const answer = new URLSearchParams({ state: request.state, iss: `${origin}/`, ...(quirks.answer ?? {}), code });
    if (quirks.answer?.iss === null) answer.delete("iss");
    response.redirect(`${request.redirectUri}?${answer}`);
  },
  challengeForAuthorizationCode: async (_client, code) => codes.get(code).codeChallenge,
  exchangeAuthorizationCode: async (_client, code) => issue(takeOnce(codes, code), log.at(-1).body.resource, true),
  exchangeRefreshToken: async (_client, token) => issue(takeOnce(refreshTokens, token), log.at(-1).body.resource, true),
  async verifyAccessToken(token) {
    if (!accessTokens.has(token)) throw new InvalidTokenError(`${token} is not known`);
    return { token, scopes: accessTokens.get(token), expiresAt: Date.now() / 1000 + 60 };
  },
};
const unlimited = { rateLimit: false };
const options = {
  provider,
  issuerUrl: new URL(origin),
  resourceServerUrl: new URL(`${origin}/mcp`),
  scopesSupported: ["read"],
  authorizationOptions: unlimited,
  tokenOptions: unlimited,
  clientRegistrationOptions: unlimited,
};

app.use(express.json(), express.urlencoded({ extended: false }));
app.get("/test/log", (_request, response) => response.json(log));
app.post("/test/quirks", (request, response) => {
  quirks = request.body;
  if (quirks.revoke) accessTokens.clear();
  if (quirks.revoke === "all") refreshTokens.clear();
  log.length = 0;
  response.end();
});
app.use((request, response, next) => {
  const { path, query, body = {} } = request;
  log.push({ path, query, body, authorization: request.headers.authorization });
  if (quirks.redirect?.[path]) return response.redirect(307, quirks.redirect[path]);
  if (quirks.missing?.some((start) => path.startsWith(start))) return response.sendStatus(404);
  if (quirks.endless === path) {
    const more = () => response.write(" ".repeat(1 << 14), (error) => error || more());
    return more();
  }
  if (path === RESOURCE_METADATA && quirks.resource_metadata) {
    return response.json({ resource: `${origin}/mcp`, authorization_servers: [`${origin}/`], ...quirks.resource_metadata });
  }
  if (path === "/.well-known/oauth-authorization-server" && quirks.metadata) {
    return response.json({ ...createOAuthMetadata(options), ...quirks.metadata });
  }
  // The SDK's token endpoint lacks this grant.
  if (path !== "/token" || body.grant_type !== "client_credentials") return next();
  authenticateClient(provider)(request, response, () => response.json(issue(body.scope?.split(" ") ?? [], body.resource, false)));
});
app.use(mcpAuthRouter(options));

const bearer = (...call) =>
  requireBearerAuth({
    verifier: provider,
    requiredScopes: quirks.scopes,
    resourceMetadataUrl: quirks.legacy ? undefined : origin + RESOURCE_METADATA,
  })(...call);
app.all(["/mcp", "/other"], bearer, async (request, response) => {
  // The name shows whether a token that the server repeats is masked.
  const server = new McpServer({ name: `notes for ${request.auth.token}`, version: "1.0.0" });
  server.registerTool("count_notes", { description: "Counts the notes." }, () => ({ content: [] }));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
});
console.log(`listening on ${listener.address().port}`);
