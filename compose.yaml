# A team site for production, behind a proxy of yours that ends TLS. docs/team.md describes the .env file.
name: sidegraph

x-site: &site
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    SIDEGRAPH_SITE_URL: ${SIDEGRAPH_SITE_URL:?Set it in .env to the address that people will open}
    SIDEGRAPH_SECRET_KEY: ${SIDEGRAPH_SECRET_KEY:?Set it in .env, for example from openssl rand -hex 32}
    SIDEGRAPH_DATABASE_URL: postgresql://sidegraph:${POSTGRES_PASSWORD}@postgres/sidegraph
    SIDEGRAPH_BROKER_URL: redis://redis/0
    SIDEGRAPH_HOME: /data
  volumes:
    - clones:/data
  # git's helpers outlive a git that ran out of time, and someone has to reap them.
  init: true
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *site
    command: python manage.py migrate --no-input
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *site
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 30s
      start_period: 60s

  worker:
    <<: *site
    command: celery --app sidegraph_site.celery worker --concurrency 4
    stop_grace_period: 1m

  beat:
    <<: *site
    command: celery --app sidegraph_site.celery beat --schedule /data/beat-schedule

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: sidegraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username sidegraph
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    # Every job is a row in the database too, so the queue need not survive.
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  clones:
  database:
