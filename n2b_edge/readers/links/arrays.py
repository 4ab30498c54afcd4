"""Arrays and matrices in files: Matrix Market, MATLAB, npz and npy."""

import io
import math
import pickle
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from n2b_edge.readers.faults import parsing
from n2b_edge.readers.limits import check_claim, check_size, checked_archive
from n2b_edge.readers.links.edge_list import read_table
from n2b_edge.readers.links.matrices import looks_like_adjacency, read_matrix
from n2b_edge.readers.listing import Listing, ReadOptions
from n2b_edge.readers.tables.stream import Input
from n2b_edge.readers.tables.table import Table

MATLAB_GRAPHS = ("network", "A", "adj", "adjacency")
MATLAB_CLASSES = ("group", "label", "labels", "Label")
LOADMAT = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def read_array(source: str, array: Any, options: ReadOptions) -> Listing:
    """A link in each row; a link in each of two rows' columns, as PyTorch Geometric has them; or a matrix."""
    if fields := array.dtype.names:
        return read_table(Table(source, [array[name] for name in fields], fields), options, "array")
    if array.ndim != 2 or min(array.shape) < 1 or array.shape[1] < 2:
        raise N2BError(f"{source} has the shape {array.shape}; give a row of two nodes for each link")
    rows, width = array.shape
    unasked = options.columns is None
    if "matrix" in options.format_words or (unasked and array.dtype.kind in "biuf" and looks_like_adjacency(array)):
        return read_matrix(source, array, options, "adjacency matrix")
    if rows == 2 < width and unasked and options.weight is None and options.time is None:
        if width <= 4:
            remedy = "pass columns='1,2' for the rows, or transpose it"
            raise N2BError(f"cannot tell whether the rows or the columns of {source} are links; {remedy}")
        array = array.T
    return read_table(Table(source, list(array.T)), options, "array")


def read_npy(source: Input, options: ReadOptions) -> Listing:
    file = io.BytesIO(data := source.raw())
    with parsing(source.name, "a numpy array"):
        old = np.lib.format.read_magic(file) == (1, 0)
        shape, _, dtype = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
        if math.prod(shape) * max(dtype.itemsize, 1) > len(data):  # np.load allocates what the header says
            raise ValueError(f"it claims the shape {shape}, but has only {len(data):,} bytes")
        array = np.load(io.BytesIO(data), allow_pickle=False)
    return read_array(source.name, array, options)


def read_matrix_market(source: Input, options: ReadOptions) -> Listing:
    from scipy.io import mminfo, mmread

    text = re.sub(rb"\A\s*%+MatrixMarket", b"%%MatrixMarket", source.text().encode(), flags=re.IGNORECASE)
    with parsing(source.name, "Matrix Market"):
        rows, columns, entries, *_ = mminfo(io.BytesIO(text))
        check_size(source.name, max(rows, columns), entries)
        if entries > 2 * len(text):  # mmread allocates what the size line says
            raise ValueError(f"it claims {entries:,} entries, but has only {len(text):,} bytes")
        matrix = mmread(io.BytesIO(text))
    return _read_stored(source.name, matrix, options, "Matrix Market", first=1)


def _read_stored(source: str, matrix: Any, options: ReadOptions, format: str, first: int = 0) -> Listing:
    check_claim(source, max(matrix.shape), 2 * matrix.size)  # the size of a sparse matrix is its count of entries
    return read_matrix(source, matrix, options, format, first)


def read_matlab(source: Input, options: ReadOptions) -> Listing:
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
        return read_array(source.name, matrix, options)
    listing = _read_stored(source.name, matrix, options, f"MATLAB, matrix {chosen[0]}")
    classes = {name: found[name] for name in MATLAB_CLASSES if name in found and listing.sides is None}
    nodes = len(listing.names)
    attributes = {name: _classes(value, nodes) for name, value in classes.items() if nodes in value.shape}
    return replace(listing, nodes=attributes)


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


def read_npz(source: Input, options: ReadOptions) -> Listing:
    from scipy import sparse

    with parsing(source.name, "a sparse matrix from scipy's save_npz"):
        checked_archive(source.name, data := source.raw())
        matrix = sparse.load_npz(io.BytesIO(data))
        _check_indices(matrix)
    return _read_stored(source.name, matrix, options, "scipy npz")


def _check_indices(matrix: Any) -> None:
    """scipy's loaders trust the indices in a file, and its compiled code would follow them out of bounds."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
