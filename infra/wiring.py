"""Points Airflow and the command line at the same buckets and the same search server."""

from contextlib import suppress
from dataclasses import dataclass

from infra.airflow import Client
from infra.servers import Minio, OpenSearch
from infra.servers.loopback import HOST
from infra.servers.minio import REGION

NIGHTLY = "courselens_nightly"
REINDEX = "courselens_reindex"
ROLLBACK = "courselens_rollback"
MAINTENANCE = "courselens_maintenance"
ENRICHMENT = "courselens_enrichment"
DAGS = (NIGHTLY, REINDEX, ROLLBACK, MAINTENANCE, ENRICHMENT)


@dataclass(frozen=True, slots=True)
class Wiring:
    """The media are in one bucket and the library is in another."""

    minio: Minio
    search: OpenSearch
    media_bucket: str = "media"
    library_bucket: str = "library"

    @property
    def source(self) -> str:
        return f"s3://{self.media_bucket}"

    @property
    def library(self) -> str:
        return f"s3://{self.library_bucket}"

    @property
    def environment(self) -> dict[str, str]:
        """For the command line, and for other S3 clients."""
        return self.minio.environment | {
            "COURSELENS_LIBRARY": self.library,
            "COURSELENS_SEARCH_URL": self.search.url,
            "COURSELENS_SEARCH_CLIENT": "opensearch",
        }

    def make_buckets(self) -> None:
        s3 = self.minio.client()
        for bucket in (self.media_bucket, self.library_bucket):
            with suppress(s3.exceptions.BucketAlreadyOwnedByYou):
                s3.create_bucket(Bucket=bucket)

    def set_connections(self, airflow: Client) -> None:
        place = {"endpoint_url": self.minio.url, "region_name": REGION}
        for name in ("courselens_source", "courselens_library"):
            airflow.set_connection(
                name, "aws", login=self.minio.access_key, password=self.minio.secret_key, extra=place
            )
        airflow.set_connection("courselens_search", "opensearch", schema="http", host=HOST, port=self.search.port)

    def set_variables(self, airflow: Client) -> None:
        airflow.set_variable("courselens_source", self.source)
        airflow.set_variable("courselens_library", self.library)
