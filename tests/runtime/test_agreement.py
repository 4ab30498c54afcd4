"""One answer, whatever the memory, slices, kernel, buffer or build: agree.c does the asking."""

import subprocess

import pytest

from firmware_export.model import blocks, budget, work
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.runtime import sources
from tests.support import ROOT, linked_model, need_tools


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    need_tools("clang")
    built = [tmp_path_factory.mktemp("agree") / "agree" for _ in range(2)]
    flags = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{sources.FOLDER}"]
    for small, program in enumerate(built):
        files = ROOT / "tests/runtime/agree.c", sources.FOLDER / "n2b.c"
        subprocess.run(["clang", *flags, f"-DN2B_SMALL={small}", *files, "-o", program], check=True)
    return built


@pytest.mark.parametrize("lessons", [0, 500])
@pytest.mark.parametrize(
    ("shape", "most_links", "links"),
    [
        ({"nodes": 1100, "bits": 128, "removed": 0.1}, 4096, True),
        ({"nodes": 150, "bits": 32, "degree": 14}, 16, True),
        ({"nodes": 333, "bits": 96, "directed": True, "traits": 3}, 32, True),
        ({"nodes": 333, "left": 111, "directed": True, "removed": 0.1}, 16, True),
        ({"nodes": 150, "left": 70}, 4096, False),
    ],
    ids=["removed", "hubs", "directed", "bipartite", "no links"],
)
def test_every_way_of_asking_gives_the_same_hits(programs, tmp_path, monkeypatch, shape, most_links, links, lessons):
    monkeypatch.setattr(blocks, "MIN_NODES", 32)
    monkeypatch.setattr(work, "MOST_LINKS", most_links)
    path = tmp_path / "model.n2b"
    path.write_bytes(budget.fit(ModelFile(encode(linked_model(**shape))), None, links=links).raw)
    host, small = (subprocess.check_output([program, path, str(lessons), "60"]) for program in programs)
    assert host == small
    assert int(host, 16)
