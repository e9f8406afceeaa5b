# Not run in CI. One API node and one worker, with their PostgreSQL and Redis:
#
#   (umask 077; printf 'POSTGRES_PASSWORD=%s\nASSENT_SECRET_KEY=%s\n' $(openssl rand -hex 16) $(openssl rand -hex 32) > .env)
#   docker compose up --detach
#   docker compose run --rm api bootstrap alex

x-assent: &assent
  build: .
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  environment:
    ASSENT_DATABASE_URL: postgres://assent:${POSTGRES_PASSWORD:?}@postgres/assent?sslmode=disable
    ASSENT_REDIS_URL: redis://redis:6379/0
    ASSENT_SECRET_KEY: ${ASSENT_SECRET_KEY:?}
    ASSENT_OPS_LISTEN: ":9090"
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  api:
    <<: *assent
    command: [serve]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *assent
    command: [work]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: assent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=assent]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  postgres:
