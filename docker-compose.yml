# Put MPVSM_PASSWORD=... in a file named .env, then: docker compose run --rm mpvsm demo
services:
  database:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: mpvsm
      POSTGRES_PASSWORD: &password ${MPVSM_PASSWORD:?choose a password and put it in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    # The reasons for these are in mpvsm_db/db/server_setup.py.
    command: >-
      postgres
      -c wal_level=minimal
      -c max_wal_senders=0
      -c max_wal_size=4GB
      -c checkpoint_timeout=15min
      -c default_toast_compression=lz4
      -c maintenance_work_mem=256MB
      -c jit=off
      -c shared_buffers=512MB
      -c work_mem=32MB
      -c random_page_cost=1.1
      -c max_locks_per_transaction=1024
    shm_size: 1gb
    ports:
      - 127.0.0.1:${MPVSM_PORT:-5432}:5432
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mpvsm]
      interval: 2s
      retries: 60
    restart: unless-stopped

  mpvsm: &application
    build: .
    environment:
      MPVSM_DATABASE_URL: postgresql://mpvsm@database/mpvsm
      PGPASSWORD: *password
    volumes:
      - ${MPVSM_DATA:-.}:/data:ro
    depends_on:
      database:
        condition: service_healthy

  # docker compose --profile workers up --detach --scale worker=4
  # Whoever reaches the scheduler can run code on the workers, so its port isn't published.
  scheduler:
    profiles: [workers]
    build: .
    entrypoint: [dask, scheduler, --no-dashboard]

  worker:
    <<: *application
    profiles: [workers]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --memory-limit=0, --no-dashboard]
    depends_on: [scheduler]
    restart: unless-stopped

  # Add MPVSM_SUPERSET_PASSWORD=... to .env, then: docker compose --profile superset up
  superset:
    profiles: [superset]
    build:
      context: .
      dockerfile: docker/superset.Dockerfile
    environment:
      # Checked when it starts: Compose would demand it of those who don't use this profile too.
      MPVSM_SUPERSET_PASSWORD: ${MPVSM_SUPERSET_PASSWORD:-}
    ports:
      - 127.0.0.1:${MPVSM_SUPERSET_PORT:-8088}:8088
    volumes:
      - superset:/home/superset
      - login:/shared:ro
    depends_on:
      share:
        condition: service_completed_successfully

  # Superset gets the read-only login, and never the owner's password.
  share:
    profiles: [superset]
    build: .
    command: [db, share, --revoke-public]
    environment:
      MPVSM_DATABASE_URL: postgresql://mpvsm@database/mpvsm
      MPVSM_HOME: /home/mpvsm
      PGPASSWORD: *password
    volumes:
      - login:/home/mpvsm
    depends_on:
      database:
        condition: service_healthy

volumes:
  database:
  login:
  superset:
