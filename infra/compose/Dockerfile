# Courselens with Airflow, for every Airflow service and worker. The build context is the repository's root.
FROM python:3.11-slim-bookworm

# LibreOffice reads Office files. Without these fonts it sets their text wider, and it runs off the slide.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libreoffice-impress libreoffice-writer libreoffice-draw libreoffice-math \
        fonts-crosextra-carlito fonts-crosextra-caladea fonts-dejavu-core fonts-liberation fonts-noto-cjk \
        curl \
    && rm -rf /var/lib/apt/lists/*

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /opt/courselens

COPY requirements*.txt ./
RUN pip install --requirement requirements-platform.txt

# torch, for enrichment and for a GPU, adds several gigabytes, so it comes only if TORCH is not empty.
ARG TORCH=
COPY . .
RUN pip install --constraint requirements-dev.txt ".${TORCH:+[training]}" \
    && rm -rf build courselens pipeline_lib index ./*.egg-info && chmod -R a+rX .

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 50000 courselens \
    && install --directory --owner courselens --group courselens \
        /var/lib/airflow /var/lib/airflow/logs /var/lib/airflow/login /var/cache/courselens /var/cache/models

ENV AIRFLOW_HOME=/var/lib/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/courselens/dags \
    AIRFLOW__CORE__PLUGINS_FOLDER=/opt/courselens/plugins \
    AIRFLOW__CORE__LOAD_EXAMPLES=False \
    COURSELENS_CACHE=/var/cache/courselens \
    COURSELENS_MODEL_CACHE=/var/cache/models \
    PYTHONUNBUFFERED=1

USER 50000
WORKDIR /home/courselens
CMD ["courselens", "--help"]
