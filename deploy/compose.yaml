# Two nodes on PostgreSQL behind Envoy, with Prometheus. Only loopback ports are published.
#   export POSTGRES_PASSWORD=...
#   docker compose --file deploy/compose.yaml up --build
name: turnlog

x-turnlog: &turnlog
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]

x-node: &node
  <<: *turnlog
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    # PostgreSQL is reached over this project's own network, on one machine.
    TURNLOG_DATABASE: postgresql://turnlog@postgres/turnlog?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    TURNLOG_KEYS: /keys
    TURNLOG_ALLOW_PLAINTEXT: "true"
    # Long enough for Envoy's health check to see the node leave.
    TURNLOG_DRAIN_DELAY_SECONDS: "3"
  depends_on:
    postgres: {condition: service_healthy}
    keygen: {condition: service_completed_successfully}

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnlog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=turnlog]
      interval: 2s
      retries: 30

  keygen:
    <<: *turnlog
    entrypoint: [sh, -c, test -e /keys/signing.key || turnlog keygen /keys]
    volumes: [keys:/keys]

  node1:
    <<: *node
    volumes: [keys:/keys:ro, node1:/data]
    ports: [127.0.0.1:7461:7461]

  node2:
    <<: *node
    volumes: [keys:/keys:ro, node2:/data]
    ports: [127.0.0.1:7462:7461]

  envoy:
    image: envoyproxy/envoy:v1.40-latest
    restart: unless-stopped
    ports: [127.0.0.1:7460:7460]
    volumes: [./envoy.yaml:/etc/envoy/envoy.yaml:ro]
    depends_on: [node1, node2]

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: [127.0.0.1:9090:9090]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yaml:/etc/prometheus/alerts.yaml:ro

volumes:
  postgres:
  keys:
  node1:
  node2:
