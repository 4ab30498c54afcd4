import pytest

from n2b_edge.readers.read import load_graph


@pytest.fixture
def saved(tmp_path):
    def save(content, name="edges.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def load(saved):
    return lambda content, name="edges.txt", **options: load_graph(saved(content, name), **options)
