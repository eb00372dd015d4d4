// Medplum's FHIR router, in memory, at http://127.0.0.1:PORT/fhir/.
// Usage: node medplum.mjs PORT [NDJSON]. The file's resources keep their ids.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { getStatus, indexSearchParameterBundle, indexStructureDefinitionBundle } from "@medplum/core";
import { readJson } from "@medplum/definitions";
import { FhirRouter, MemoryRepository } from "@medplum/fhir-router";

const [port, file] = process.argv.slice(2);

indexStructureDefinitionBundle(readJson("fhir/r4/profiles-types.json"));
indexStructureDefinitionBundle(readJson("fhir/r4/profiles-resources.json"));
indexSearchParameterBundle(readJson("fhir/r4/search-parameters.json"));

const router = new FhirRouter();
const repository = new MemoryRepository();
for (const line of file ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []) {
  await repository.createResource(JSON.parse(line));
}

async function answer(request) {
  const url = request.url.replace(/^\/fhir/, "");
  if (url === "/metadata") {
    // The router leaves this to the server around it.
    return [200, { resourceType: "CapabilityStatement", status: "active", fhirVersion: "4.0.1" }];
  }
  const sent = await text(request);
  const { method, headers } = request;
  const body = sent ? JSON.parse(sent) : undefined;
  const [outcome, resource] = await router.handleRequest(
    { method, url, pathname: "", params: {}, query: {}, headers, body },
    repository,
  );
  return [getStatus(outcome), resource ?? outcome];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [
    500,
    { resourceType: "OperationOutcome", issue: [{ severity: "error", diagnostics: String(error) }] },
  ]);
  response.writeHead(status, { "Content-Type": "application/fhir+json" });
  response.end(JSON.stringify(body));
}).listen(Number(port), "127.0.0.1");
