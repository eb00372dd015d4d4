// The TypeScript SDK as a client. Usage: client.mjs URL | client.mjs COMMAND [ARGUMENT…]
// It prints the tools, a patient search and a refused call as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [target, ...args] = process.argv.slice(2);
const client = new Client({ name: "test-client", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, env: process.env }),
);
const { tools } = await client.listTools();
const found = await client.callTool({ name: "fhir_patient_search", arguments: { family: "Vale", limit: "20" } });
const refused = await client.callTool({ name: "fhir_observation_search", arguments: { patient: true } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), found, refused }));
await client.close();
