# Courselens on one Docker host. First write the secrets with `python3 -m infra.compose`; see docs/deployment.md.
name: courselens

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 5
  start_period: 3m

# These checks start an interpreter and import Airflow.
x-slow-health: &slow-health
  interval: 1m
  timeout: 1m
  retries: 3
  start_period: 3m

x-airflow-environment: &airflow-environment
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /var/lib/airflow/login/passwords.json
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run python3 -m infra.compose}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run python3 -m infra.compose}
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run python3 -m infra.compose}
  AIRFLOW__API__BASE_URL: ${AIRFLOW_URL:-http://127.0.0.1:8080}
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
  AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK: "True"
  # The DAGs change only with the image, and extraction keeps the cores too busy for the default time limits.
  AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "3600"
  AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT: "180"
  AIRFLOW__DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT: "240"
  AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT: "60"
  AIRFLOW__CELERY__OPERATION_TIMEOUT: "30"
  AIRFLOW_VAR_COURSELENS_SOURCE: s3://media
  AIRFLOW_VAR_COURSELENS_LIBRARY: s3://library
  AIRFLOW_CONN_COURSELENS_SOURCE: &minio-connection >-
    {"conn_type": "aws", "login": "courselens", "password": "${MINIO_PASSWORD:?}",
    "extra": {"endpoint_url": "http://minio:9000", "region_name": "us-east-1"}}
  AIRFLOW_CONN_COURSELENS_LIBRARY: *minio-connection
  AIRFLOW_CONN_COURSELENS_SEARCH: >-
    {"conn_type": "elasticsearch", "schema": "http", "host": "elasticsearch", "port": 9200,
    "login": "elastic", "password": "${ELASTIC_PASSWORD:?}"}
  COURSELENS_AIRFLOW_POOL: courselens_extraction
  COURSELENS_AIRFLOW_QUEUE: extraction
  COURSELENS_AIRFLOW_SLOTS: ${EXTRACTION_SLOTS:-${EXTRACTORS:-2}}
  AWS_EC2_METADATA_DISABLED: "true"

x-image: &image
  build:
    context: ../..
    dockerfile: infra/compose/Dockerfile
    args:
      TORCH: ${TORCH:-}
  init: true

x-airflow: &airflow
  <<: *image
  environment: *airflow-environment
  env_file:
    - path: airflow.env
      required: false
  volumes:
    - logs:/var/lib/airflow/logs
    - models:/var/cache/models  # the speech model and the embedder are fetched once for all containers
  depends_on:
    initialise: {condition: service_completed_successfully}
  restart: unless-stopped

x-worker: &worker
  <<: *airflow
  depends_on:
    api-server: {condition: service_healthy}
  healthcheck:
    <<: *slow-health
    test: celery --app airflow.providers.celery.executors.celery_executor.app inspect ping -d "celery@$$(hostname)"
  stop_grace_period: 2m

x-extractor: &extractor
  <<: *worker
  command: airflow celery worker --queues extraction --concurrency 1

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: airflow
      POSTGRES_DB: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # By TCP, because the server that first fills the volume answers on the Unix socket.
      test: pg_isready --host 127.0.0.1 --username airflow
    restart: unless-stopped

  redis:
    image: redis:7.2-bookworm
    command: redis-server /etc/redis.conf
    configs:
      - source: redis
        target: /etc/redis.conf
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - redis:/data
    healthcheck:
      <<: *health
      test: redis-cli ping | grep -q PONG
    restart: unless-stopped

  minio:
    build:
      context: ../..
      dockerfile: infra/compose/minio.Dockerfile
    environment:
      MINIO_ROOT_USER: courselens
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?}
      MINIO_UPDATE: "off"
      MINIO_CALLHOME_ENABLE: "off"
    ports:
      - 127.0.0.1:9000:9000
      - 127.0.0.1:9001:9001
    volumes:
      - minio:/data
    healthcheck:
      <<: *health
      test: curl --silent --fail http://127.0.0.1:9000/minio/health/cluster
    restart: unless-stopped

  elasticsearch:
    image: elasticsearch:9.5.1
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ingest.geoip.downloader.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      <<: *health
      # The password goes through standard input, since the host's users can read a container's command lines.
      test: >-
        echo "user = elastic:$$ELASTIC_PASSWORD" | curl --config - --silent --fail --output /dev/null
        "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
    restart: unless-stopped

  initialise:
    <<: *airflow
    command: python /opt/courselens/infra/compose/initialise.py
    environment:
      <<: *airflow-environment
      ADMIN_PASSWORD: ${AIRFLOW_PASSWORD:?}
    volumes:
      - login:/var/lib/airflow/login
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      minio: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}
    restart: "no"

  api-server:
    <<: *airflow
    command: airflow api-server
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - logs:/var/lib/airflow/logs
      - login:/var/lib/airflow/login
    healthcheck:
      <<: *health
      test: curl --silent --fail http://127.0.0.1:8080/api/v2/monitor/health

  scheduler:
    <<: *airflow
    command: airflow scheduler
    healthcheck:
      <<: *health
      test: curl --silent --fail http://127.0.0.1:8974/health

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *slow-health
      test: airflow jobs check --job-type DagProcessorJob --local

  worker:
    <<: *worker
    command: airflow celery worker --queues default --concurrency 2

  extractor:
    <<: *extractor
    scale: ${EXTRACTORS:-2}

  gpu-extractor:
    <<: *extractor
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  # The command line, on the same library: docker compose run --rm courselens search WORDS
  courselens:
    <<: *image
    profiles: [tools]
    entrypoint: [courselens]
    command: [status]
    environment: &courselens-environment
      COURSELENS_LIBRARY: s3://library
      COURSELENS_S3_ENDPOINT: http://minio:9000
      COURSELENS_S3_REGION: us-east-1
      COURSELENS_S3_ACCESS_KEY: courselens
      COURSELENS_S3_SECRET_KEY: ${MINIO_PASSWORD:?}
      COURSELENS_SEARCH_URL: http://elasticsearch:9200
      COURSELENS_SEARCH_USER: elastic
      COURSELENS_SEARCH_PASSWORD: ${ELASTIC_PASSWORD:?}
      COURSELENS_LEARNERS_URL: postgresql://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
    volumes: &courselens-volumes
      - cache:/var/cache/courselens
      - models:/var/cache/models

  web:
    <<: *image
    command: courselens serve --host 0.0.0.0 --port 8000
    environment:
      <<: *courselens-environment
      COURSELENS_STAFF_TOKEN: ${STAFF_TOKEN:?run python3 -m infra.compose}
    env_file:
      - path: web.env
        required: false
    ports:
      - 127.0.0.1:8000:8000
    volumes: *courselens-volumes
    depends_on:
      initialise: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      # /healthz fails until the first night has made the library.
      test: curl --silent --fail http://127.0.0.1:8000/api/session
    restart: unless-stopped

configs:
  redis:
    content: |
      requirepass ${REDIS_PASSWORD:?}
      appendonly yes

volumes:
  postgres:
  redis:
  minio:
  elasticsearch:
  logs:
  login:
  cache:
  models:
