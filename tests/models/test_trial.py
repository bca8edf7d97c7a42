"""Weights that do not fit are refused, with the cause."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.trial import check_models


def spoiled(fault, weights):
    name = min(name for name, values in weights.items() if values.ndim > 1)
    others = {other: values for other, values in weights.items() if other != name}
    return {
        "truncated": lambda: (save(weights)[:-1000], "is not a readable safetensors file"),
        "pickle": lambda: (pickle.dumps(weights), "is not a readable safetensors file"),
        "missing": lambda: (save(others), f"lacks 1 of the networks' tensors, such as {name}"),
        "extra": lambda: (save(weights | {"spare": np.zeros(3)}), "that the networks lack, such as 'spare'"),
        "misshapen": lambda: (save(others | {name: weights[name].ravel()}), f"{name} has the shape"),
        "nan": lambda: (save(others | {name: weights[name] * np.nan}), f"{name} holds values that are not numbers"),
    }[fault]()


@pytest.mark.parametrize("part", ["detector", "regions"])
@pytest.mark.parametrize("fault", ["truncated", "pickle", "missing", "extra", "misshapen", "nan"])
def test_spoiled_weights_are_refused(tmp_path, part, fault):
    sound = getattr(BUNDLED, part)
    content, cause = spoiled(fault, load_file(sound))
    (tmp_path / sound.name).write_bytes(content)
    with pytest.raises(MediaError, match=cause) as refusal:
        check_models(replace(BUNDLED, **{part: tmp_path / sound.name}))
    assert sound.name in str(refusal.value)
