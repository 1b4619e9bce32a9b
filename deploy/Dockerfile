# Build from the repository's root: docker build --file deploy/Dockerfile --tag turnlog .
FROM python:3.14-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/turnlog \
    && /opt/turnlog/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /opt/turnlog/bin/pip uninstall --yes pip

FROM python:3.14-slim-bookworm
RUN useradd --uid 10001 --no-create-home turnlog \
    && install --directory --owner turnlog --group turnlog --mode 700 /data /keys
COPY --from=build /opt/turnlog /opt/turnlog
ENV PATH=/opt/turnlog/bin:$PATH \
    TURNLOG_DATA=/data \
    TURNLOG_LISTEN=0.0.0.0:7460 \
    TURNLOG_HTTP_LISTEN=0.0.0.0:7461 \
    TURNLOG_METRICS_LISTEN=0.0.0.0:9460
USER 10001
VOLUME /data
EXPOSE 7460 7461 9460
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9460/ready')"]
# It refuses to start until it is given TLS files or TURNLOG_ALLOW_PLAINTEXT=true.
ENTRYPOINT ["turnlog"]
CMD ["serve"]
