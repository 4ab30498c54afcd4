"""The model as plain numpy arrays, which load without pickle."""

import io
from typing import Any

import numpy as np

from firmware_export.errors import N2BError
from firmware_export.model.file import ModelFile

MAX_NAME_ARRAY_BYTES = 1 << 30


def npz_bytes(file: ModelFile) -> bytes:
    """docs/onnx.md lists the arrays. The head's numbers are int64, so that sums with the uint8 arrays do not wrap."""
    head = file.head
    arrays: dict[str, Any] = {"codes": file.codes, "biases": file.biases}
    arrays |= {name: np.int64(getattr(head, name)) for name in ("bits", "weight", "bias_weight", "intercept", "shift")}
    if file.names is not None:
        _check_names(file.names)
        arrays["names"] = np.array(file.names)
    if file.sides is not None:
        arrays["sides"] = file.sides
    if file.links is not None:
        arrays |= {"links_indptr": file.links.indptr, "links_indices": file.links.indices}
    if head.classes is not None:
        arrays["class_names"] = np.array(file.class_names)
        arrays |= {f"class_{name}": values for name, values in vars(head.classes).items()}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def _check_names(names: list[str]) -> None:
    longest = max(map(len, names))
    if 4 * longest * len(names) > MAX_NAME_ARRAY_BYTES:
        raise N2BError(
            f"numpy pads every name to the longest, {longest} characters, which comes to over 1 GiB; "
            "export with --names none to get them in names.csv instead"
        )
