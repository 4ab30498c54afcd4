"""Adjacency matrices: in memory, and as Matrix Market, MATLAB, npz and npy files."""

import io
import pickle
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import from_numpy
from n2b_edge.readers.faults import parsing
from n2b_edge.readers.limits import check_size
from n2b_edge.readers.listing import Listing, Request
from n2b_edge.readers.stream import Input
from n2b_edge.readers.values import read_weights

MATLAB_GRAPHS = ("network", "A", "adj", "adjacency")
MATLAB_CLASSES = ("group", "label", "labels", "Label")
LOADMAT = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def read_matrix(
    source: str, matrix: Any, request: Request, format: str, first: int = 0, apart: bool = False
) -> Listing:
    """Each entry other than zero is a link, and nodes are named by their row, counting from `first`.

    The columns are other nodes if `apart`, if it is not square, or if it is bipartite and not symmetric.
    """
    from scipy import sparse

    request.refuse(source, "a matrix", "columns", "time")
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise N2BError(f"{source} is not a two-dimensional matrix of real numbers")
    rows, columns = matrix.shape
    check_size(source, rows if rows == columns else rows + columns, matrix.nnz if sparse.issparse(matrix) else 0)
    entries = sparse.coo_array(matrix.astype(np.float64, copy=False)).tocsr()
    entries.eliminate_zeros()
    if np.isnan(entries.data).any():
        raise N2BError(f"{source} has entries that are not numbers; write 0 where there is no link")
    symmetric = not apart and rows == columns and (entries != entries.T).nnz == 0
    entries = sparse.triu(entries, format="coo") if symmetric else entries.tocoo()
    edges = np.column_stack([entries.row, entries.col])
    weights = None
    if request.weight is not None:
        weights = read_weights(
            from_numpy(entries.data), lambda at: f"{source}, row {edges[at, 0] + first}, column {edges[at, 1] + first}"
        )
    ignored = ["value"] if weights is None and (entries.data != 1).any() else []
    names, sides = [str(node + first) for node in range(rows)], None
    if apart or rows != columns or (request.bipartite and not symmetric):
        if request.bipartite is False:
            raise N2BError(f"{source} has other nodes in its rows than in its columns; leave out --no-bipartite")
        names += [str(node + first) for node in range(columns)]
        edges, sides = edges + np.array([0, rows]), (np.arange(rows + columns) >= rows).astype(np.uint8)
    return Listing(format, names, edges, weights, sides=sides, ignored=ignored, notes=[f"rows are named from {first}"])


def read_matrix_market(source: Input, request: Request) -> Listing:
    from scipy.io import mminfo, mmread

    text = re.sub(rb"\A\s*%+MatrixMarket", b"%%MatrixMarket", source.text(), flags=re.IGNORECASE)
    with parsing(source.name, "Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(text))
        check_size(source.name, max(rows, columns), entries)  # mmread allocates what the size line says
        matrix = mmread(io.BytesIO(text))
    return read_matrix(source.name, matrix, request, "Matrix Market", first=1)


def read_matlab(source: Input, request: Request) -> Listing:
    from scipy import sparse

    with parsing(source.name, "MATLAB"):
        found = {name: value for name, value in _load_matlab(source.raw()).items() if name[0] != "_"}
        if "Problem" in found:  # the SuiteSparse collection wraps its matrix in a struct
            found = {"A": found["Problem"]["A"][0, 0]}
        for value in found.values():
            _check_indices(value)
    matrices = [name for name, value in found.items() if value.ndim == 2 and min(value.shape) > 1]
    square = [name for name in matrices if len(set(found[name].shape)) == 1]
    chosen = [name for name in MATLAB_GRAPHS if name in matrices][:1] or square or matrices
    if len(chosen) != 1:
        raise N2BError(f"cannot tell which of {sorted(found)} in {source.name} is the graph; save it as `network`")
    matrix = found[chosen[0]]
    if chosen[0] not in MATLAB_GRAPHS and not square and not sparse.issparse(matrix) and matrix.shape[1] <= 3:
        return _read_array(source.name, matrix, request)
    listing = read_matrix(source.name, matrix, request, f"MATLAB, matrix {chosen[0]}")
    classes = {name: found[name] for name in MATLAB_CLASSES if name in found and listing.sides is None}
    nodes = len(listing.names)
    attributes = {name: _classes(value, nodes) for name, value in classes.items() if nodes in value.shape}
    return replace(listing, node_attributes=attributes)


def _load_matlab(data: bytes) -> dict[str, Any]:
    """In a process of its own, because one wrong byte in a file can crash scipy's reader."""
    done = subprocess.run([sys.executable, "-P", "-c", LOADMAT], input=data, capture_output=True, check=False)
    if done.returncode:
        raise ValueError((done.stderr.decode(errors="replace").splitlines() or ["it is damaged"])[-1])
    return pickle.loads(done.stdout)


def _classes(matrix: Any, nodes: int) -> Sequence[Any]:
    """For each node its class, from a vector, or a list of its classes, from a matrix with a column for each."""
    from scipy import sparse

    if min(matrix.shape) == 1:
        return (matrix.toarray() if sparse.issparse(matrix) else matrix).ravel().tolist()
    return sparse.lil_array(matrix if matrix.shape[0] == nodes else matrix.T).rows.tolist()


def read_npz(source: Input, request: Request) -> Listing:
    from scipy import sparse

    with parsing(source.name, "a sparse matrix from scipy's save_npz"):
        matrix = sparse.load_npz(io.BytesIO(source.raw()))
        _check_indices(matrix)
    return read_matrix(source.name, matrix, request, "scipy npz")


def _check_indices(matrix: Any) -> None:
    """scipy's loaders trust the indices in a file, and its compiled code would follow them out of bounds."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)


def read_npy(source: Input, request: Request) -> Listing:
    with parsing(source.name, "a numpy array"):
        array = np.load(io.BytesIO(source.raw()), allow_pickle=False)
    return _read_array(source.name, array, request)


def _read_array(source: str, array: Any, request: Request) -> Listing:
    from n2b_edge.readers.frames import read_array

    return read_array(source, array, request)


def looks_square(values: Any) -> bool:
    """Whether a square of numbers is a matrix. Up to four rows might as well be links with weights and times."""
    if len(values) > 4:
        return True
    symmetric = (values == values.T).all() and not np.diagonal(values).any()
    return len(values) > 2 and bool(symmetric or np.isin(values, (0, 1)).all())
