"""Files of names to ask a model about."""

import os
from collections.abc import Callable, Iterator

import pyarrow as pa

from n2b_edge.graph.table import read_columns


def read_pairs(
    path: str | os.PathLike[str], *, knows: Callable[[str], bool], columns: str | None = None
) -> Iterator[tuple[pa.StringArray, pa.StringArray]]:
    sources, targets = read_columns(path, knows)[:2]
    yield sources, targets


def read_nodes(
    path: str | os.PathLike[str], *, knows: Callable[[str], bool], column: str | None = None
) -> Iterator[pa.StringArray]:
    yield read_columns(path, knows)[0]
