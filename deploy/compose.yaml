# Two replicas that host one data set, with PostgreSQL and Prometheus. docs/operations.md has the commands.
name: vosmeter

x-scorer: &scorer
  build: ..
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    VOSMETER_DATASET: ${DATASET:-val}=/data
    VOSMETER_TOKENS: /var/lib/vosmeter/tokens.txt
    VOSMETER_STORE: postgresql://vosmeter@postgres/vosmeter
    # Apart from the URL, a password needs no escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
  volumes:
    - tokens:/var/lib/vosmeter
    - type: bind
      source: ${TRUTH:?give the absolute path of the truth folder}
      target: /data
      read_only: true

services:
  scorer-1:
    <<: *scorer
    ports: ["127.0.0.1:50051:50051"]

  scorer-2:
    <<: *scorer
    ports: ["127.0.0.1:50052:50051"]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: vosmeter
      POSTGRES_PASSWORD: *password
    volumes:
      - runs:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that first sets up the database listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, vosmeter]
      interval: 2s
      retries: 30

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus

volumes:
  tokens:
  runs:
  metrics:
