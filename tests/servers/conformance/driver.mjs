// The client command of the conformance suite. It is the user and the browser; only mcp-assay speaks MCP and OAuth.
// MCP_ASSAY_BINARY is the binary, and MCP_ASSAY_HOME a folder whose cache is shared.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const url = process.argv.at(-1);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const home = mkdtempSync(join(tmpdir(), "conformance-"));
process.on("exit", () => rmSync(home, { recursive: true }));
symlinkSync(join(process.env.MCP_ASSAY_HOME, "cache"), join(home, "cache"));

function run(...words) {
  const env = { ...process.env, MCP_ASSAY_HOME: home, SECRET: context.client_secret ?? context.private_key_pem };
  const child = spawn(process.env.MCP_ASSAY_BINARY, words, { cwd: home, env });
  let [printed, visit] = ["", undefined];
  const read = (chunk) => {
    printed += chunk;
    const address = printed.match(/To log in, visit:\n(\S+)\n/)?.[1];
    if (address) visit ??= fetch(address).catch(console.error);
  };
  [child.stdout, child.stderr].forEach((stream) => stream.on("data", read));
  return new Promise((resolve) =>
    child.on("close", (code) => {
      console.error(`$ mcp-assay ${words.join(" ")}\n${printed}`);
      resolve({ passed: code === 0, printed });
    }),
  );
}

function call(...tools) {
  const checks = tools.map((tool) => ({ tool: tool.name ? tool : { name: tool }, expected: "success" }));
  writeFileSync(join(home, "checks.yaml"), JSON.stringify({ checks }));
  return run("check", "--config", "checks.yaml", "--format", "json", url);
}

const scan = () => run("scan", url, "--format", "json", "--fail-on", "none");

async function logIn(scopes) {
  const words = ["login", url, ...(scopes ? ["--scope", scopes] : [])];
  words.push(scenario.includes("client-credentials") ? "--client-credentials" : "--no-browser");
  if (!context.client_id) return run(...words, "--client-metadata-url", "https://conformance-test.local/client-metadata.json");
  words.push("--client-id", context.client_id, context.client_secret ? "--client-secret-env" : "--client-key-env", "SECRET");
  // Where the suite does not say who issued the client, the refusal of a login with no --issuer does.
  return run(...words, "--issuer", context.issuer ?? (await run(...words)).printed.match(/names\s+(\S+)/)[1]);
}

// Runs the `login` that an error asks for, up to three times.
async function callWithLogin() {
  for (let logins = 0; ; logins++) {
    const outcome = await call("test-tool");
    if (outcome.passed || logins === 3 || !outcome.printed.includes("mcp-assay login")) return outcome;
    const login = await logIn(outcome.printed.match(/--scope='?([^'`]+)/)?.[1]);
    if (!login.passed) return login;
  }
}

async function echoPinnedSchema() {
  await run("pin", url, "--fail-on", "none");
  const [{ pinned }] = JSON.parse(readFileSync(join(home, "mcp-assay.pins.json"))).pins;
  const schema = pinned.tool.json_schema_2020_12_tool.inputSchema;
  return call({ name: "json_schema_echo", arguments: { schema } });
}

// The suite starts every scenario at once, which would starve its own servers.
async function takeTurn() {
  for (;;) {
    for (const turn of ["a", "b", "c"].map((name) => join(process.env.CONFORMANCE_TURNS, name))) {
      if (mkdirSync(turn, { recursive: true })) return process.on("exit", () => rmSync(turn, { recursive: true, force: true }));
    }
    await setTimeout(200);
  }
}

const clients = {
  initialize: () => call("any"),
  "json-schema-ref-no-deref": scan,
  "json-schema-2020-12-preservation": echoPinnedSchema,
  tools_call: () => call({ name: "add_numbers", arguments: { a: 2, b: 3 } }),
  "sse-retry": () => call("test_reconnection"),
  "request-metadata": () => call("any"),
  "http-standard-headers": () => call("test_headers", "my-hyphenated-tool"),
  "http-custom-headers": () => call(...context.toolCalls),
  "sep-2322-client-request-state": () =>
    call(...["echo_state", "unrelated", "no_state", "no_result_type"].map((name) => `test_mrtr_${name}`)),
};
const notApplicable = JSON.parse(readFileSync(new URL("not-applicable.json", import.meta.url)));
if (!notApplicable.includes(scenario)) {
  await takeTurn();
  const { passed } = await (scenario.startsWith("auth/") ? callWithLogin : clients[scenario])();
  console.log(passed ? "succeeded" : "gave up");
  process.exitCode = passed ? 0 : 1;
}
