# The MCP server, on standard input and output. docs/mcp.md says how to run it.
FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/backtrail && /opt/backtrail/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.12-slim
COPY --from=build /opt/backtrail /opt/backtrail
# Logs are often readable by their owner alone, so any user must be able to run the image and make a store.
RUN mkdir -p /data/sessions /data/canvases && mkdir -m 1777 /data/store
ENV HOME=/data/store
ENV BACKTRAIL_HOME=/data/store/backtrail
ENV BACKTRAIL_SESSION_ROOTS=/data/sessions
ENV BACKTRAIL_CANVAS_ROOTS=/data/canvases
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["/opt/backtrail/bin/backtrail"]
CMD ["mcp"]
