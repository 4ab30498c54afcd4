import pytest

from firmware_export.exporters.export import export
from tests.exporters.support import AWKWARD_NAMES, STRICT, model_file, run
from tests.support import need_tools


@pytest.fixture(scope="session")
def pi_folder(tmp_path_factory):
    """A Pi export with awkward names, after `make` on this machine."""
    need_tools("make", "cc")
    names = [*AWKWARD_NAMES, *(f"n{node}" for node in range(len(AWKWARD_NAMES), 301))]
    file = model_file(301, classes=4, names=names)
    folder = export(file, "rpi", tmp_path_factory.mktemp("pi"), prebuilt=False).folder
    run("make", "CFLAGS=-O2 " + " ".join(STRICT), cwd=folder)
    return folder


@pytest.fixture(scope="session")
def n2b(pi_folder):
    """Runs that folder's command."""
    return lambda *words, **options: run(pi_folder / "n2b", *words, **{"cwd": pi_folder, **options})
