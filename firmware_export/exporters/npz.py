"""The model as plain numpy arrays, for scoring by the codes alone. They load without pickle."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model.data import LINKS_OUT, Links
from firmware_export.model.file import ModelFile

MAX_NAME_ARRAY_BYTES = 1 << 30


def npz_bytes(file: ModelFile) -> bytes:
    """docs/onnx.md lists the arrays. The head's numbers are int64, so that sums with the uint8 arrays do not wrap."""
    head = file.head
    arrays: dict[str, Any] = {"codes": file.codes, "biases": file.biases}
    arrays["source_biases"] = file.biases if file.source_biases is None else file.source_biases
    arrays |= {name: np.int64(getattr(head, name)) for name in ("bits", "weight", "bias_weight", "intercept", "shift")}
    if file.names is not None:
        _check_names(file.names)
        arrays["names"] = np.array(file.names)
    if file.sides is not None:
        arrays["sides"] = file.sides
    if file.removed is not None:
        arrays["removed"] = file.removed
    if file.links is not None:
        arrays["links_indptr"], arrays["links_indices"] = _outgoing(file.links)
    if head.classes is not None:
        arrays["class_names"] = np.array(file.class_names)
        arrays |= {f"class_{name}": values for name, values in vars(head.classes).items()}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def _outgoing(links: Links) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """A model's rows also list the nodes that only link in."""
    if links.arcs is None:
        return links.indptr, links.indices
    kept = np.flatnonzero(links.arcs & LINKS_OUT)
    return np.searchsorted(kept, links.indptr).astype(np.int64), links.indices[kept]


def _check_names(names: list[str]) -> None:
    longest = max(map(len, names))
    if 4 * longest * len(names) > MAX_NAME_ARRAY_BYTES:
        raise N2BError(
            f"numpy pads every name to the longest, {longest} characters, which comes to over 1 GiB; "
            "export with --names none to get them in names.csv instead"
        )
