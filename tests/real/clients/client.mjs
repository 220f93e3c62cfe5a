// Drives a server through the official TypeScript SDK: one request a line in, one answer a line out.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { packages, modern, answer, server } = JSON.parse(process.argv[2]);
const require = createRequire(`${packages}/`);
const sdk = modern
  ? "@modelcontextprotocol/client"
  : "@modelcontextprotocol/sdk/client";
const { Client } = require(sdk);
const { StdioClientTransport } = require(`${sdk}/stdio${modern ? "" : ".js"}`);

const client = new Client(
  { name: "real-tests", version: "0" },
  {
    capabilities: answer ? { elicitation: {} } : {},
    versionNegotiation: { mode: "auto" },
  },
);
const questions = [];
if (answer) {
  const method = modern
    ? "elicitation/create"
    : require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema;
  client.setRequestHandler(method, ({ params }) => {
    questions.push(params);
    return answer;
  });
}
await client.connect(new StdioClientTransport(server));

for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  const result = await (call ? client.callTool(call) : client.listTools());
  const protocol = client.getNegotiatedProtocolVersion?.();
  console.log(JSON.stringify({ result, questions, protocol }));
}
await client.close();
