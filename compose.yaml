# Two instances on PostgreSQL and Valkey. docs/operations.md says how to make the secrets.
name: ballast

x-instance: &instance
  build: .
  restart: unless-stopped
  # An instance takes up to 25 s to finish what it has accepted.
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
    valkey:
      condition: service_healthy
  environment:
    DATABASE_URL: postgres://ballast:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/ballast
    REDIS_URL: redis://valkey:6379/0
    BALLAST_ADMIN_TOKEN: ${BALLAST_ADMIN_TOKEN:?set it in .env}
    BALLAST_SECRET_KEY: ${BALLAST_SECRET_KEY:?set it in .env}
    BALLAST_PUBLIC_URL: ${BALLAST_PUBLIC_URL:-http://127.0.0.1:4000}
    BALLAST_MODULES: ${BALLAST_MODULES:-}
    BALLAST_OUTBOUND_ALLOW: ${BALLAST_OUTBOUND_ALLOW:-}

services:
  ballast-1:
    <<: *instance
    ports: ["127.0.0.1:4000:4000"]

  ballast-2:
    <<: *instance
    ports: ["127.0.0.1:4001:4000"]

  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: ballast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP: while it sets up a new database, it answers on its socket alone.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=ballast"]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    # Losing what it holds loses no record, so it saves nothing.
    command: ["valkey-server", "--maxmemory-policy", "noeviction", "--save", ""]
    healthcheck:
      test: ["CMD", "valkey-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  postgres:
