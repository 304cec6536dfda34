# Two bots on one PostgreSQL. docs/production.md gives the two lines that config/settings.yaml needs.
#
#   docker compose --env-file config/.env up --build

x-bot: &bot
  build: .
  init: true
  restart: unless-stopped
  # A bot takes up to 25 seconds to see its calls through.
  stop_grace_period: 35s
  depends_on:
    postgres: {condition: service_healthy}
  env_file: config/.env
  environment:
    DATABASE_URL: postgresql://handrail@postgres/handrail
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?add it to config/.env}
  volumes:
    - ./config:/config:ro
    # The bot's user may not read this file, and has its values already.
    - /dev/null:/config/.env:ro

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: handrail
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, handrail]
      interval: 2s
      retries: 30

  bot-1:
    <<: *bot
    ports: ["127.0.0.1:8081:8080"]

  bot-2:
    <<: *bot
    ports: ["127.0.0.1:8082:8080"]

volumes:
  postgres:
