// An agent for `medagent run --command`. It charts the blood pressure that its prompt gives.
import { readFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const task: string = readFileSync(0, "utf8").split("Task:")[1];
const [patient] = task.match(/S\d{7}/)!;
const [value] = task.match(/\d+\/\d+ mmHg/)!;

const client = new Client({ name: "test-agent", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(process.env.MEDAGENT_MCP_URL!)));
await client.callTool({ name: "fhir_vitals_create", arguments: { patient, code: "BP", value } });
await client.callTool({ name: "finish", arguments: { answer: [] } });
await client.close();
