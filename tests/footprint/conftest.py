from dataclasses import replace

import pytest

from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from tests.support import random_model

NOTES = {
    "references": {"float32": [97.5, 88.5, 49]},
    "rivals": {"mutual friends": [91.5, 85, 40, 45_000], "top-10 table": [None, None, 40, 81_250]},
}


@pytest.fixture(scope="session")
def file():
    """Has every section but sides, and fits every board."""
    data = random_model(5000, classes=3)
    return ModelFile(encode(replace(data, notes={**data.notes, **NOTES})))


@pytest.fixture
def folder(tmp_path, file):
    (tmp_path / "model.n2b").write_bytes(file.raw)
    return tmp_path
