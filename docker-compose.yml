# Glossator for a lab. docs/deployment.md says what to put in .env.

x-environment: &environment
  GLOSSATOR_URL: ${GLOSSATOR_URL:?set it to the address that people will open}
  GLOSSATOR_SECRET_KEY: ${GLOSSATOR_SECRET_KEY:?make one with openssl rand -hex 32}
  DATABASE_URL: postgres://glossator:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@${POSTGRES_ADDRESS:-postgres:5432}/glossator
  CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@${REDIS_ADDRESS:-redis:6379}/0
  # These are passed on only if they are set.
  GLOSSATOR_FILES:
  GLOSSATOR_ALLOWED_HOSTS:
  GLOSSATOR_CACHE_MB:
  GLOSSATOR_ENCODER:
  GLOSSATOR_SPACY_MODEL:
  GLOSSATOR_WORDNET:
  GLOSSATOR_WORD_VECTORS:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-glossator: &glossator
  <<: *confined
  build: .
  init: true
  environment: *environment
  volumes: ["data:/data"]
  stop_grace_period: 30s

x-worker: &worker
  <<: *glossator
  # The web server migrates the database.
  depends_on:
    web: { condition: service_healthy }

x-often: &often { interval: 5s, timeout: 5s, retries: 6, start_period: 5m }
x-seldom: &seldom { interval: 60s, timeout: 30s, retries: 3, start_period: 1m }

services:
  web:
    <<: *glossator
    command: [glossator, serve, --no-workers, --host, 0.0.0.0, --port, "8000"]
    # For a proxy on this host, which adds HTTPS.
    ports: ["${GLOSSATOR_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  suggest:
    <<: *worker
    command: [glossator, worker, suggest]
    deploy:
      replicas: ${SUGGEST_WORKERS:-1}
    healthcheck:
      <<: *seldom
      test: [CMD, glossator, worker, suggest, --check]

  transfer:
    <<: *worker
    command: [glossator, worker, transfer]
    deploy:
      replicas: ${TRANSFER_WORKERS:-1}
    healthcheck:
      <<: *seldom
      test: [CMD, glossator, worker, transfer, --check]

  train: &train
    <<: *worker
    command: [glossator, worker, train]
    deploy:
      replicas: ${TRAIN_WORKERS:-1}
    healthcheck:
      <<: *seldom
      test: [CMD, glossator, worker, train, --check]

  train-gpu:
    <<: *train
    profiles: [gpu]
    build:
      context: .
      args: { TORCH_INDEX: "" }
    environment:
      <<: *environment
      GLOSSATOR_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: glossator
      POSTGRES_DB: glossator
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      <<: *often
      # Over TCP, since the server that sets up a new database listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, glossator]

  redis:
    <<: *confined
    image: redis:7-bookworm
    user: redis
    # It only wakes the workers, so it has nothing to keep.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?make one with openssl rand -hex 32}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, -e, -p, "6379", ping]

volumes:
  data:
  database:
