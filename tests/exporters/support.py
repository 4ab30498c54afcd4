"""Helpers for the export and verify tests."""

import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np

from firmware_export.model.data import Head, Links, ModelData
from firmware_export.model.encode import encode
from firmware_export.model.file import ModelFile
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.cores import CORES
from n2b_edge.graph.graph import Graph
from tests.support import linked_model, missing, random_model

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
AWKWARD_NAMES = [
    *("*/", "/*", "??/", "\\", '"', "it's", "a,b", "a;b", "two\nlines", "tab\there", "<script>", "%s%n", "$(id)"),
    *("{{ 7 }}", "=cmd()", "'=cmd()", "-2+3", "-5", "@ann", "@7", "#tag", "007", "7", "NA", " padded ", "日本語", "é"),
]


def model_file(*arguments, **options):
    return ModelFile(encode(random_model(*arguments, **options)))


def linked_file(*arguments, **options):
    return ModelFile(encode(linked_model(*arguments, **options)))


def save(path, file):
    path.write_bytes(file.raw)
    return path


def two_cliques():
    """{1, 10, 100} and {2, 20, 200}, in an order that is neither numeric nor alphabetic."""
    names = ["200", "1", "20", "100", "2", "10"]
    codes = np.array([[255 * name.startswith("1")] * 4 for name in names], np.uint8)
    graph = Graph.from_edges(names, np.array([[1, 5], [4, 2]]))  # 1-10 and 2-20 are known
    head = Head(32, 64, 0, -1024, 8)
    return ModelFile(
        encode(ModelData(codes, np.zeros(6, np.uint8), (head,), names, Links(graph.indptr, graph.indices)))
    )


def need_core(name):
    core = CORES[name]
    if not (compilers.can_build(core) and emulate.can_run(core)):
        missing(f"a compiler and an emulator for {name}; see .ci/install-emulators")
    return core


def downloaded(name):
    """A folder that a script in .ci made."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "n2b-edge" / name
    if not folder.is_dir():
        missing(f"{folder}, from .ci/install-emulators or .ci/install-pythons")
    return folder


def run(*words, ok=True, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == (0 if ok else 1), done.stdout + done.stderr
    return done


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
