"""Labels on MinIO read as they do in a folder, and a refusal names them by their own address."""

from pathlib import Path

import pytest

from courselens.errors import UsageError
from courselens.jobs.label_sets import read_labels
from pipeline_lib.training.samples import write_samples
from tests.application.labelling import coco


def test_an_export_is_read_from_a_prefix_and_a_data_set_from_one_object(bucket):
    local = read_labels(coco("export", "ada", pages=2), bucket.settings)
    write_samples(Path("set.parquet"), local)
    for path in (*Path("export").iterdir(), Path("set.parquet")):
        bucket.put(path.as_posix(), path.read_bytes())
    bucket.put("course.toml", b"")
    for place in ("export", "set.parquet"):
        assert read_labels(f"{bucket.url}/{place}", bucket.settings) == local

    bucket.put("export/ada-1.png", b"no picture")
    causes = {"export": f"{bucket.url}/export/ada-1.png: ", "export/labels.json": "whole export", "typo": "no labels"}
    for place, cause in causes.items():
        with pytest.raises(UsageError, match=cause):
            read_labels(f"{bucket.url}/{place}", bucket.settings)
