# Built from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.13-slim AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY mcp_server mcp_server
COPY tasks tasks
COPY graders graders
COPY harness harness
# The versions are those that pyproject.toml allows.
# hadolint ignore=DL3013
RUN python -m venv /opt/medagent && /opt/medagent/bin/pip install --no-cache-dir ".[models]"

FROM python:3.13-slim
COPY --from=build /opt/medagent /opt/medagent
COPY docker/run-paper-tasks /opt/run-paper-tasks
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home medagent \
    && install -d -o medagent -g medagent /data
ENV PATH=/opt/medagent/bin:$PATH \
    MEDAGENT_HOME=/data
USER 10001:10001
WORKDIR /data
CMD ["medagent-mcp"]
