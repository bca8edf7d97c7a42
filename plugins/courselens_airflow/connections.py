"""Courselens's settings from Airflow's connections and variables. Each task reads them anew, so none is passed on."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

from airflow.sdk import Connection, Variable
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from courselens.errors import UsageError
from courselens.jobs.nightly import BUDGET_HOURS
from courselens.jobs.nightly_report import MISSED_HOURS
from courselens.services.access import S3Access, split_url
from courselens.settings import SEARCH_CLIENTS, Settings, load_settings

SOURCE, LIBRARY, SEARCH = "courselens_source", "courselens_library", "courselens_search"
"""The first two name both a connection and a variable."""
EVALUATION_LABELS, TRAINING_LABELS = "courselens_evaluation_labels", "courselens_training_labels"
MOST_HOURS = 24 * 366
"""Anything above a year is a slip, such as seconds in place of hours."""


def find_connection(name: str) -> Connection | None:
    """Return a connection that need not exist."""
    try:
        connection: Connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return connection


def read_settings() -> Settings:
    """Return the settings of this machine, with what Airflow knows put over them. Their secrets are masked in logs."""
    source, library, search = map(find_connection, (SOURCE, LIBRARY, SEARCH))
    settings = load_settings(
        library=_location(LIBRARY, Variable.get(LIBRARY, default="")),
        # Airflow decides how many batches share a machine, so each takes one core unless it is told otherwise.
        workers=os.environ.get("COURSELENS_WORKERS") or 1,
        source_s3=source and _s3_access(source),
        library_s3=library and _s3_access(library),
    )
    if search:
        settings = replace(settings, **_search_server(search))
    keys = [(s3.secret_key, s3.session_token) for s3 in (settings.source_s3, settings.library_s3)]
    for secret in filter(None, (*keys[0], *keys[1], settings.search_password, settings.search_api_key)):
        mask_secret(secret)
    return settings


def read_sources() -> list[str]:
    """Return the locations of the media."""
    written = Variable.get(SOURCE, default="").strip()
    try:
        locations = json.loads(written) if written.startswith("[") else [written]
    except ValueError as error:
        raise UsageError(f"the Airflow variable {SOURCE} is not a JSON list: {error}") from error
    return [_location(SOURCE, location) for location in locations or [""]]


def read_evaluation_labels() -> str:
    return _location(EVALUATION_LABELS, Variable.get(EVALUATION_LABELS, default=""))


def read_training_labels() -> str | None:
    written = Variable.get(TRAINING_LABELS, default="").strip()
    return _location(TRAINING_LABELS, written) if written else None


def read_budget_hours() -> float:
    return _hours("courselens_budget_hours", BUDGET_HOURS)


def read_missed_hours() -> float:
    return _hours("courselens_missed_hours", MISSED_HOURS)


def _hours(variable: str, default: float) -> float:
    written = Variable.get(variable, default="") or default
    with suppress(ValueError):
        if 0 < (hours := float(written)) <= MOST_HOURS:
            return hours
    raise UsageError(f"the Airflow variable {variable} must be a number of hours above 0, not {written!r}")


def _location(variable: str, location: object) -> str:
    """A relative path would name another folder on each worker."""
    if not isinstance(location, str) or not location.strip().startswith(("/", "s3://")):
        raise UsageError(f"set the Airflow variable {variable} to s3://bucket/prefix or to an absolute path")
    return location.strip()


def _s3_access(connection: Connection) -> S3Access:
    """Read the fields as Airflow's Amazon provider does. Refuse those that would name an identity we do not take."""
    extra = connection.extra_dejson
    for name in ("role_arn", "profile_name"):
        if extra.get(name):
            raise UsageError(f"the connection {connection.conn_id} cannot use {name}: set AWS_PROFILE on the workers")
    if (verify := extra.get("verify")) is False:
        raise UsageError(f"in the connection {connection.conn_id}, set verify to the path of a CA bundle, not to false")
    return S3Access(
        endpoint=extra.get("endpoint_url") or None,
        region=extra.get("region_name") or None,
        ca_bundle=verify if isinstance(verify, str) and verify else None,
        access_key=connection.login or extra.get("aws_access_key_id") or None,
        secret_key=connection.password or extra.get("aws_secret_access_key") or None,
        session_token=extra.get("aws_session_token") or None,
    )


def _search_server(connection: Connection) -> dict[str, Any]:
    """Return every setting of the server, so that a password of this machine's never goes to the connection's host."""
    if connection.conn_type not in SEARCH_CLIENTS or not connection.host:
        raise UsageError(f"the connection {SEARCH} needs a host, and the type {' or '.join(SEARCH_CLIENTS)}")
    extra = connection.extra_dejson
    scheme = connection.schema or ("http" if str(extra.get("use_ssl")).lower() == "false" else "https")
    url = connection.host if "://" in connection.host else f"{scheme}://{connection.host}"
    address = split_url(f"the host of the connection {SEARCH}", url)
    if connection.port and not address.port:
        address = address._replace(netloc=f"{address.netloc}:{connection.port}")
    return {
        "search_url": address.geturl(),
        "search_client": connection.conn_type,
        "search_user": connection.login or None,
        "search_password": connection.password or None,
        "search_api_key": extra.get("api_key") or None,
        "search_ca_file": extra.get("ca_certs") or None,
    }
