"""``python3 -m infra.compose [FILE]``: writes the Compose file's secrets. It needs nothing installed."""

import argparse
import base64
import secrets
from pathlib import Path

from infra.servers.folders import new_secret, write_private

PASSWORDS = ("AIRFLOW_PASSWORD", "ELASTIC_PASSWORD", "MINIO_PASSWORD", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
KEY_BYTES = 32
"""What Fernet asks for. In hexadecimal it is also as long as the hash that signs Airflow's tokens."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name(".env"))
    file: Path = parser.parse_args().file
    fresh = {name: new_secret() for name in PASSWORDS} | {
        "STAFF_TOKEN": new_secret(),
        "API_SECRET": secrets.token_hex(KEY_BYTES),
        "JWT_SECRET": secrets.token_hex(KEY_BYTES),
        "FERNET_KEY": base64.urlsafe_b64encode(secrets.token_bytes(KEY_BYTES)).decode(),
    }
    # What is there stays: the volumes were made with those secrets.
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    written = {line.partition("=")[0].strip() for line in lines}
    lines += [f"{name}={value}" for name, value in fresh.items() if name not in written]
    write_private(file, "\n".join(lines) + "\n")
    print(f"The secrets are in {file}: AIRFLOW_PASSWORD for Airflow's admin, STAFF_TOKEN for the page.")


main()
