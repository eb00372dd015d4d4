# The benchmark's own FHIR server, with the MCP server and the harness in front of it. See docs/docker.md.
name: medagent

x-ours: &ours
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  depends_on:
    fhir:
      condition: service_healthy

services:
  # HAPI's image has no shell, curl or wget. This leaves a static program where its health check can run it.
  probe:
    image: busybox:1.37-musl
    platform: linux/amd64
    command: [cp, -f, /bin/busybox, /probe/busybox]
    network_mode: none
    volumes: ["probe:/probe"]

  fhir:
    image: jyxsu6/medagentbench:latest
    platform: linux/amd64
    ports: ["127.0.0.1:${MEDAGENT_FHIR_PORT:-8080}:8080"]
    volumes: ["probe:/probe:ro"]
    depends_on:
      probe:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, /probe/busybox, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/fhir/metadata"]
      interval: 10s
      timeout: 60s
      retries: 3
      start_period: 15m

  mcp:
    <<: *ours
    command: [medagent-mcp, --ehr, "http://fhir:8080/fhir/", --http, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${MEDAGENT_MCP_PORT:-8000}:8000"]
    environment:
      MEDAGENT_MCP_TOKEN:
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8000), 3)"]
      interval: 10s
      start_period: 5m

  harness:
    <<: *ours
    profiles: [harness] # So that `up` starts no run.
    entrypoint: [sh, /opt/run-paper-tasks]
    environment:
      FHIR_URL: http://fhir:8080/fhir/
      ANTHROPIC_API_KEY:
      GOOGLE_API_KEY:
      OPENAI_API_KEY:

volumes:
  data:
  probe:
