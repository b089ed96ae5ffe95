# Put yesonce.yaml beside this file, with
#   listen: 0.0.0.0:7400
#   database: postgres://yesonce@postgres/yesonce
# then: POSTGRES_PASSWORD=... docker compose up
name: yesonce

services:
  gateway:
    build: ..
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    ports: ["127.0.0.1:7400:7400"]
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
    # The variables that the configuration's `secrets` name.
    env_file: [{ path: secrets.env, required: false }]
    volumes:
      - gateway:/data
      - ./yesonce.yaml:/data/yesonce.yaml:ro
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: yesonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "yesonce"]
      interval: 2s
      retries: 30

volumes:
  gateway:
  postgres:
